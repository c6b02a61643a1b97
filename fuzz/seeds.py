"""Ordinary inputs, from which the fuzzers depart. All are invented."""

import gzip
import json

from tests.exchange.support import zipped

DATES = ["17.IV.1934", "3-5 July '50", "March 4th, 1901", "1950-07-04T00:00:00Z/06", "03/04/1950", "28 feb.-2 mars 99"]
PEOPLE = ["A. Berg & K. Lund 1234a", "Berg, A.; van der Lund, K. Jr. et al.", "Mrs. J.-P. O'Neil with Dr. Lund s.n."]
NAMES = ["Carex cf. nigra (L.) Reichard var. recta Hyl.", "Salix alba × fragilis 'Basford'", "POA ALPINA s. lat."]
PLACES = ["59°54'30.5\"N 10°45'E WGS84", "Lat. -12,5; Long. 45.25 W", "UTM 32V 597000 6643000 ED50", "32V NM 970 430"]
HEIGHTS = ["ca. 1,200-1 350 m s.m.", "Alt. 4500 ft.", "300' to 400'", "-1.5e3"]
LABEL = """HERBARIUM OF THE NORTHERN COLLEGE
Flora of Norway  Cyperaceae
Carex nigra (L.) Reichard  Isotype!
Troms Co.: 2 km N of Tromsø, wet fen. Alt. 120-150 m
69°40'N 18°56'E  UTM 34W 420000 7730000
Leg. A. Berg & K. Lund No. 1234  17.IV.1934
Det. J. Holm 3/4/50  HB0001234"""
TABLE = """Loans of 1950

Barcode;Genus;Species;var;Collector;addcoll;Date;end date;Month;Lat;Lat min;Long;Altitude (ft);file;determinations
HB1;Poa;alpina;vivipara;A. Berg;K. Lund;13/04/1950;14/04/1950;IV;59;30,5;10°45'E;300-400;a.jpg|b.jpg;Poa a (current)
HB2;Carex;"Carex; nigra";;s.n.;;1950-07;;7;-12.5;;45,25;1.200;'=c.tif;
"""
CHECKLIST = """taxonID,scientificName,genus,specificEpithet,family,taxonRank,taxonomicStatus,acceptedNameUsageID
1,Carex nigra (L.) Reichard,Carex,nigra,Cyperaceae,species,accepted,
2,Carex fusca All.,Carex,fusca,,species,synonym,1
3,,Poa,alpina,Poaceae,species,,
"""
PACKED = [gzip.compress(b"taxon\nPoa annua"), zipped({"ø.csv": "taxon\nPoa annua"})]
SHEET = """<sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>id</t></is></c><c r="B1" t="str"><v>date</v></c></row>
<row r="2"><c r="A2" t="n"><v>435</v></c><c r="B2" s="1"><v>18448.5</v></c><c r="C2" t="b"><v>1</v></c>
<c r="D2" t="d"><v>1950-07-04</v></c><c r="E2" t="e"><v>#N/A</v></c></row></sheetData>"""

_DWC = "http://rs.tdwg.org/dwc/terms/"
_FORM = r'encoding="UTF-8" fieldsTerminatedBy="," linesTerminatedBy="\n" ignoreHeaderLines="1"'
ARCHIVE = f"""<archive xmlns="http://rs.tdwg.org/dwc/text/"><core {_FORM} fieldsEnclosedBy='"' rowType="Occurrence">
<files><location>a</location></files><id index="0"/><field index="1" term="{_DWC}catalogNumber"/>
<field term="{_DWC}country" default="Norway"/></core><extension {_FORM} rowType="Multimedia">
<files><location>b</location></files><coreid index="0"/><field index="1" term="accessURI"/></extension></archive>
~~id,number
1,HB1
~~id,address
1,a.jpg
"""
STATE = json.dumps(
    {"id": "HB1", "occurrence_id": "u", "updated_at": "2020-01-01T00:00:00Z", "published": "0", "read_from": "0"}
    | {"supplied": {"year": 1950}, "corrected": {"genus": "Poa"}, "supplied_extras": {"box": "7"}}
    | {"reading": {"record": {"decimalLatitude": 1.5, "eventDate": "1950"}, "confidence": {"eventDate": 0.5}}}
)

_IMAGE = {"id": "http://sheets.invalid/a.jpg", "service": [{"id": "http://sheets.invalid/a", "type": "ImageService3"}]}
_METADATA = [{"label": {"en": ["Barcode"]}, "value": [{"@value": "<b>HB1</b>"}]}]
MANIFESTS = [
    json.dumps({"type": "Manifest", "metadata": _METADATA, "items": [{"items": [{"items": [{"body": _IMAGE}]}]}]}),
    json.dumps({"label": "HB00012", "sequences": [{"canvases": [{"label": "1", "images": [{"resource": _IMAGE}]}]}]}),
    json.dumps({"type": "Collection", "items": [{"id": "http://sheets.invalid/m", "type": "Manifest"}]}),
]
RECORD = {"scientificName": NAMES[0], "eventDate": "1934-04-17/19", "year": 1934, "decimalLatitude": "59.5"}
RECORDS = json.dumps([RECORD, {"genus": "Poa", "country": "Norway", "typeStatus": "Type of Poa x"}, {"month": None}])
FILTERS = json.dumps({"species": "Poa alpina", "date_to": "1950-02", "latitude": 1, "longitude": 2, "radius_km": 3})
ANSWER = json.dumps(
    {"verbatimIdentification": NAMES[0], "verbatimEventDate": DATES[0], "recordedBy": PEOPLE[0], "recordNumber": 12}
    | {"verbatimCoordinates": PLACES[0], "verbatimElevation": HEIGHTS[0], "country": "Norge", "locality": None}
)
DONUT = "Nome_verbatim=Poa alpina\\u00e9<u0142/>\nDay=4\nMonth=07\nYear=1950\nElevation=1200\nLocality=Fen<sep/>Moor"
TRUTH = json.dumps({"file": "a.jpg", "ground_truth": json.dumps({"gt_parse": RECORD}), "text": "Carex"})
