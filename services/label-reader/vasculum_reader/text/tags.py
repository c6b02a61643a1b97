"""What the tagger says of a word, and of a row."""

from enum import IntEnum
from typing import get_args

from vasculum.reading import LabelKind

KINDS: tuple[LabelKind, ...] = get_args(LabelKind)


class Tag(IntEnum):
    OTHER = 0
    PROMPT = 1  # a form's printed "Locality:"
    HEADING = 2
    TAXON = 3
    AUTHOR = 4
    FAMILY = 5
    VERNACULAR = 6
    TYPE = 7
    DETERMINER = 8
    DET_DATE = 9
    COLLECTOR = 10
    NUMBER = 11
    DATE = 12
    COUNTRY = 13
    STATE = 14
    COUNTY = 15
    LOCALITY = 16
    HABITAT = 17
    ASSOCIATE = 18
    REMARK = 19
    ELEVATION = 20
    COORDINATES = 21
    CATALOG = 22
    ACCESSION = 23


TERM_TAGS = {
    "verbatimIdentification": Tag.TAXON,
    "family": Tag.FAMILY,
    "vernacularName": Tag.VERNACULAR,
    "typeStatus": Tag.TYPE,
    "identifiedBy": Tag.DETERMINER,
    "dateIdentified": Tag.DET_DATE,
    "recordedBy": Tag.COLLECTOR,
    "recordNumber": Tag.NUMBER,
    "verbatimEventDate": Tag.DATE,
    "country": Tag.COUNTRY,
    "stateProvince": Tag.STATE,
    "county": Tag.COUNTY,
    "locality": Tag.LOCALITY,
    "habitat": Tag.HABITAT,
    "associatedTaxa": Tag.ASSOCIATE,
    "occurrenceRemarks": Tag.REMARK,
    "verbatimElevation": Tag.ELEVATION,
    "verbatimCoordinates": Tag.COORDINATES,
    "catalogNumber": Tag.CATALOG,
    "otherCatalogNumbers": Tag.ACCESSION,
}
