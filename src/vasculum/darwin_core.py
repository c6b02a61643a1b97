"""The Darwin Core vocabulary (https://dwc.tdwg.org/terms/): the only keys that a record may hold."""

from typing import TypeAlias

Value: TypeAlias = str | int | float
Record: TypeAlias = dict[str, Value]

_TERMS_BY_CLASS = {
    "Record": """type modified language license rightsHolder accessRights bibliographicCitation references
        institutionID collectionID datasetID institutionCode collectionCode datasetName ownerInstitutionCode
        basisOfRecord informationWithheld dataGeneralizations dynamicProperties""",
    "Occurrence": """occurrenceID catalogNumber recordNumber recordedBy recordedByID individualCount organismQuantity
        organismQuantityType sex lifeStage reproductiveCondition caste behavior vitality establishmentMeans
        degreeOfEstablishment pathway georeferenceVerificationStatus occurrenceStatus associatedMedia
        associatedOccurrences associatedReferences associatedTaxa otherCatalogNumbers occurrenceRemarks""",
    "Organism": """organismID organismName organismScope associatedOrganisms previousIdentifications organismRemarks""",
    "Material": """materialEntityID preparations disposition verbatimLabel associatedSequences materialEntityRemarks
        materialSampleID""",
    "Event": """eventID parentEventID eventType fieldNumber eventDate eventTime startDayOfYear endDayOfYear year month
        day verbatimEventDate habitat samplingProtocol sampleSizeValue sampleSizeUnit samplingEffort fieldNotes
        eventRemarks""",
    "Location": """locationID higherGeographyID higherGeography continent waterBody islandGroup island country
        countryCode stateProvince county municipality locality verbatimLocality minimumElevationInMeters
        maximumElevationInMeters verbatimElevation verticalDatum minimumDepthInMeters maximumDepthInMeters
        verbatimDepth minimumDistanceAboveSurfaceInMeters maximumDistanceAboveSurfaceInMeters locationAccordingTo
        locationRemarks decimalLatitude decimalLongitude geodeticDatum coordinateUncertaintyInMeters
        coordinatePrecision pointRadiusSpatialFit verbatimCoordinates verbatimLatitude verbatimLongitude
        verbatimCoordinateSystem verbatimSRS footprintWKT footprintSRS footprintSpatialFit georeferencedBy
        georeferencedDate georeferenceProtocol georeferenceSources georeferenceRemarks""",
    "GeologicalContext": """geologicalContextID earliestEonOrLowestEonothem latestEonOrHighestEonothem
        earliestEraOrLowestErathem latestEraOrHighestErathem earliestPeriodOrLowestSystem latestPeriodOrHighestSystem
        earliestEpochOrLowestSeries latestEpochOrHighestSeries earliestAgeOrLowestStage latestAgeOrHighestStage
        lowestBiostratigraphicZone highestBiostratigraphicZone lithostratigraphicTerms group formation member bed""",
    "Identification": """identificationID verbatimIdentification identificationQualifier typeStatus typifiedName
        identifiedBy identifiedByID dateIdentified identificationReferences identificationVerificationStatus
        identificationRemarks""",
    "Taxon": """taxonID scientificNameID acceptedNameUsageID parentNameUsageID originalNameUsageID nameAccordingToID
        namePublishedInID taxonConceptID scientificName acceptedNameUsage parentNameUsage originalNameUsage
        nameAccordingTo namePublishedIn namePublishedInYear higherClassification kingdom phylum class order superfamily
        family subfamily tribe subtribe genus genericName subgenus infragenericEpithet specificEpithet
        infraspecificEpithet cultivarEpithet taxonRank verbatimTaxonRank scientificNameAuthorship vernacularName
        nomenclaturalCode taxonomicStatus nomenclaturalStatus taxonRemarks""",
}

TERM_CLASS: dict[str, str] = {term: name for name, terms in _TERMS_BY_CLASS.items() for term in terms.split()}
TERMS: tuple[str, ...] = tuple(TERM_CLASS)
