// How Darwin Core terms are named and laid out. A term that is not listed shows under "More" once it has a value.
import { capitalised } from "./format.js";

/** Always shown, in this order. */
export const GROUPS = {
  Identification: [
    "scientificName",
    "verbatimIdentification",
    "family",
    "identifiedBy",
    "dateIdentified",
    "typeStatus",
  ],
  Gathering: ["recordedBy", "recordNumber", "eventDate", "verbatimEventDate"],
  Place: [
    "countryCode",
    "stateProvince",
    "county",
    "locality",
    "habitat",
    "minimumElevationInMeters",
    "decimalLatitude",
    "decimalLongitude",
  ],
  Specimen: ["catalogNumber", "occurrenceRemarks"],
};

/** Shown small, below the term that they follow from, where they have a value. */
export const PARTS = {
  scientificName: [
    "genus",
    "specificEpithet",
    "scientificNameAuthorship",
    "taxonRank",
    "verbatimTaxonRank",
    "infraspecificEpithet",
    "identificationQualifier",
  ],
  eventDate: ["year", "month", "day"],
  countryCode: ["country"],
  locality: ["verbatimLocality"],
  minimumElevationInMeters: ["maximumElevationInMeters", "verbatimElevation"],
  decimalLongitude: ["verbatimCoordinates", "verbatimCoordinateSystem", "geodeticDatum", "coordinatePrecision"],
};

/** Parts that the catalogue works out from their term, and that show only if something is the matter with them. */
export const DERIVED = [
  "genus",
  "specificEpithet",
  "taxonRank",
  "infraspecificEpithet",
  "year",
  "month",
  "day",
  "country",
  "coordinatePrecision",
  "verbatimCoordinateSystem",
];

/** The terms that hold the label's own words, each with the term that was made of them. */
export const WRITTEN_FOR = {
  verbatimIdentification: "scientificName",
  verbatimEventDate: "eventDate",
  verbatimLocality: "locality",
};

export const writtenOf = (term) => Object.keys(WRITTEN_FOR).find((written) => WRITTEN_FOR[written] === term);

/** Review stops where one of these is empty: it is usually on the label, in handwriting. */
export const ESSENTIAL = ["scientificName", "recordedBy", "recordNumber", "eventDate", "countryCode", "locality"];

const LABELS = {
  scientificName: "Scientific name",
  verbatimIdentification: "Name as written",
  specificEpithet: "Epithet",
  scientificNameAuthorship: "Authors",
  taxonRank: "Rank",
  identificationQualifier: "Qualifier",
  identifiedBy: "Determined by",
  dateIdentified: "Determined on",
  recordedBy: "Collector",
  recordNumber: "Number",
  eventDate: "Date",
  verbatimEventDate: "Date as written",
  verbatimLocality: "Locality as written",
  verbatimLabel: "Label text",
  countryCode: "Country",
  country: "Country's name",
  stateProvince: "State or province",
  minimumElevationInMeters: "Elevation, m",
  maximumElevationInMeters: "Up to, m",
  verbatimElevation: "Elevation as written",
  decimalLatitude: "Latitude",
  decimalLongitude: "Longitude",
  verbatimCoordinates: "Coordinates as written",
  catalogNumber: "Catalogue number",
  occurrenceRemarks: "Remarks",
};

export const labelOf = (term) =>
  LABELS[term] ??
  capitalised(term.replace(/[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`).replace(/ID$/, " ID"));
