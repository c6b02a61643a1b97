import io
import json
import re
import zipfile

import httpx
import pytest
from pyarrow import parquet

from tests.exchange.support import card, export, rows_of, run, statuses, table, unzipped
from tests.stack import sheet
from vasculum.darwin_core import TERM_CLASS
from vasculum.errors import BadInput, Forbidden
from vasculum_gateway import specimens
from vasculum_gateway.protection import WITHHELD, is_protected, protected_names, public_record

LISTED = protected_names(
    ["Cypripedium calceolus L.", "Nigritella", "Cactaceae", "Pulsatilla Patens", "Poa alpina var. x"]
)


def specimen(**layers):
    row = specimens.new("c", "1")
    for name, value in layers.items():
        setattr(row, name, value)
    specimens.derive(row, ())
    return row


@pytest.mark.parametrize(
    "layers",
    [
        {"supplied": {"scientificName": "CYPRIPEDIUM CALCEOLUS"}},
        {"supplied": {"scientificName": "Cypripedium Calceolus L."}},
        {"supplied": {"scientificName": "Cypripedium cf. calceolus var. parviflorum"}},
        {"supplied": {"scientificName": "Cypripedium calceolum"}},
        {"supplied": {"genus": "cypripedium", "specificEpithet": "Calceolus"}},
        {"supplied": {"scientificName": "Nigritella nigra"}},
        {"supplied": {"scientificName": "Opuntia fragilis", "family": "CACTACEAE"}},
        {"supplied": {"scientificName": "Poa alpina"}},
        {"supplied": {"scientificName": "Anemone patens", "acceptedNameUsage": "Pulsatilla patens (L.) Mill."}},
        {"supplied": {"previousIdentifications": "Orchis sp. | Cypripedium calceolus"}},
        {"supplied": {"typeStatus": "Isotype of Cypripedium calceolus L."}},
        {"supplied_identifications": [{"scientificName": "Cypripedium calceolus"}]},
        {"supplied": {"genus": "Cypripedium", "specificEpithet": "calceolus"}, "corrected": {"genus": "Orchis"}},
        {"reading": {"record": {"scientificName": "Nigritella"}}, "supplied": {"scientificName": "Poa annua"}},
        {
            "reading": {
                "record": {},
                "identifications": [{"scientificName": None, "verbatimIdentification": "Nigritella"}],
            }
        },
        {"flagged": True},
    ],
)
def test_any_name_a_specimen_has_borne_protects_it(layers):
    assert is_protected(specimen(**layers), LISTED)


@pytest.mark.parametrize("name", ["Cypripedium acaule", "Pulsatilla vulgaris", "Poa annua", "unknown"])
def test_other_taxa_are_not_protected(name):
    assert not is_protected(specimen(supplied={"scientificName": name, "associatedTaxa": "Nigritella nigra"}), LISTED)


def test_a_public_record_has_no_place_finer_than_the_state():
    record = dict.fromkeys(TERM_CLASS, "secret") | {"year": 1950, "recordedBy": "A. Berg 1204 | K. Lund"}
    public = public_record(record)
    located = {term for term in public if TERM_CLASS[term] in ("Location", "Event", "GeologicalContext")}
    assert located == {"continent", "country", "countryCode", "stateProvince", "year", "eventDate"}
    assert not public.keys() & {
        "recordNumber",
        "associatedTaxa",
        "verbatimLabel",
        "occurrenceRemarks",
        "associatedMedia",
    }
    assert (public["eventDate"], public["recordedBy"]) == ("1950", "A. Berg | K. Lund")
    assert public["informationWithheld"] == WITHHELD


def test_the_list_applies_to_what_is_there_and_to_all_on_the_sheet(client, visitor, collection):
    for name, taxon in (("a", "Nigritella nigra"), ("mate", "Poa annua")):
        client.put_specimen(collection, name, card(30), {"scientificName": taxon, "locality": "Fell"})
    client.put_collection(collection, protected_taxa=["Nigritella"])
    client.put_collection(collection, title="The list stays")
    assert [each.record.get("locality") for each in visitor.specimens(collection)] == [None, None]
    client.put_collection(collection, protected_taxa=[])
    assert [each.record.get("locality") for each in visitor.specimens(collection)] == ["Fell", "Fell"]
    with pytest.raises(BadInput, match="not the name"):
        client.put_collection(collection, protected_taxa=["1234"])


def test_a_new_name_from_the_catalogue_lifts_no_protection(client, collection):
    client.put_collection(collection, protected_taxa=["Nigritella"])
    for taxon in ("Nigritella nigra", "Gymnadenia nigra"):
        run(client, collection, table({"barcode": "1", "taxon": taxon}))
    assert client.specimen(collection, "1").protected


def test_an_archive_withholds_unless_told_and_never_thins_out_its_original(client, visitor, collection, other):
    run(client, collection, table({"barcode": "1", "locality": "Fell", "date": "1950-07-01", "recordSecurity": "1"}))
    before, archive = client.specimen(collection, "1"), export(client, collection, "dwca")
    assert b"Fell" not in b"".join(unzipped(archive).values())
    assert rows_of(export(client, collection, "csv", public=True))[0]["informationWithheld"] == WITHHELD
    assert rows_of(export(client, collection, "csv"))[0]["locality"] == "Fell"
    assert statuses(run(client, collection, archive)) == ["unchanged"]
    assert client.specimen(collection, "1") == before
    run(client, other, export(client, collection, "dwca", with_protected=True))
    assert (client.specimen(other, "1").record, client.specimen(other, "1").protected) == (before.record, True)
    unsafe = client.request(
        "GET", f"/v1/collections/{collection}/export", params={"format": "dwca", "with_protected": True}
    )
    assert f"{collection}-with-protected-dwca.zip" in unsafe.headers["Content-Disposition"]
    with pytest.raises(Forbidden):
        export(visitor, collection, "dwca", with_protected=True)


# Two collections that differ only in what is withheld must look the same to a read-only key, on every route.
SECRETS = {
    "twin-a": ("Quarrybank", 60.5, "1950-07-03", "4711"),
    "twin-b": ("Willowmere", 20.5, "1950-11-28", "8150"),
}
ON_THE_LABEL = ("ferry", "upper lake", "railway", "July")
PROBES = {
    "q": ["Quarrybank", "4711", "ferry", "lake", "railway", "1950 07"],
    "collector": ["4711"],
    "date_from": ["1950-08"],
    "date_to": ["1950-08"],
    "radius_km": [{"latitude": 60.5, "longitude": 60.5, "radius_km": 5}],
    "region": ["0.5,0.8,1,1"],
    "size": [400],
    "rank": ["genus"],
    "sort": ["date", "place", "collector"],
    "format": ["jsonl", "symbiota", "symbiota-full", "specify", "xml", "rdf", "parquet", "dwca"],
    "with_images": [{"format": "dwca", "with_images": True}],
    "with_protected": [True],
}
REQUIRED = {"level": 8, "prefix": "Sal", "batch": 1, "name": "default", "number": 1, "wait": 100}
# These show no stored record, or cannot be answered without plot photos.
OF_NO_SPECIMEN = ("/healthz", "/readyz", "/metrics", "/v1/labels/", "/v1/embeddings", "/compat/", "/v1/quadrats")
CHANCE = re.compile(r"twin-[ab]|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+|\d+\.\d{4,}(e-\d+)?")


@pytest.fixture(scope="module")
def twins(stack):
    made = {}
    for name, (word, degrees, date, number) in SECRETS.items():
        client = stack.client
        client.put_collection(name, protected_taxa=["Salix lanata"])
        texts = ("locality", "county", "habitat", "associatedTaxa", "occurrenceRemarks", "verbatimLabel", "own column")
        secret = dict.fromkeys(texts, word) | dict.fromkeys(("lat", "long", "elevation"), degrees)
        secret |= {"date": date, "recordNumber": number, "collector": f"A. Berg {number}", "file": f"{word}.jpg"}
        neighbour = {"collector": "A. Berg", "recordNumber": "4711", "date": "1950-07-03", "locality": "Open"}
        rows = [secret | {"barcode": "rare"}, neighbour | {"barcode": "open", "taxon": "Poa annua"}]
        job = client.wait(client.start_import(name, table(*rows, {"barcode": "bad", "lat": word, "sensitive": "yes"})))
        client.put_specimen(name, "rare", sheet(0))
        client.put_specimen(name, "open", card(31))
        client.correct(name, "rare", {"municipality": word})
        made[name] = (stack.new_key("twin", "read", name), job.id)
    return made


def variants(operation):
    names = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
    base = {name: REQUIRED[name] for name in names if name in REQUIRED}
    yield base
    for name in names:
        yield from (base | (probe if isinstance(probe, dict) else {name: probe}) for probe in PROBES.get(name, ()))


def shown(reply):
    if zipfile.is_zipfile(io.BytesIO(reply.content)):
        return b"".join(unzipped(reply.content).values()).decode(errors="replace")
    if reply.content.startswith(b"PAR1"):
        return json.dumps(parquet.read_table(io.BytesIO(reply.content)).drop_columns("embedding").to_pylist())
    return reply.content.decode(errors="replace")


def comparable(path, text):
    """A map lists its points in no fixed order."""
    return sorted(CHANCE.sub("", text)) if path.endswith("/map") else CHANCE.sub("", text)


def test_no_route_tells_a_read_only_key_anything_withheld(stack, twins):
    def ask(name, method, path, operation, params, specimen_id):
        key, job = twins[name]
        url = path.format(collection=name, id=job if "/jobs/" in path else specimen_id, **REQUIRED)
        body = operation.get("requestBody", {}).get("content", {})
        sent = {"files": {"file": card(31)}} if "multipart/form-data" in body else {"json": {}} if body else {}
        return stack.http.request(method, url, params=params, headers={"X-API-Key": key}, **sent)

    asked = [
        (method, path, operation, params, specimen_id)
        for path, operations in httpx.get(f"{stack.url}/openapi.json").json()["paths"].items()
        if not path.startswith(OF_NO_SPECIMEN) and path != "/v1/key"
        for method, operation in operations.items()
        for params in variants(operation)
        for specimen_id in (("rare", "open") if "/specimens/{id}" in path else ("rare",))
    ]
    faults = []
    for request in asked:
        method, path, _, params, specimen_id = request
        replies = [ask(name, *request) for name in twins]
        texts = [shown(reply) for reply in replies]
        where = f"{method} {path} {params} {specimen_id}"
        if any(reply.status_code not in (200, 403, 409) for reply in replies):
            faults.append(f"{where} was not exercised; add what it needs to REQUIRED: {texts[0][:200]}")
        elif any(word in text for text in texts for word in (*ON_THE_LABEL, "Quarrybank", "Willowmere")):
            faults.append(f"{where} shows what is withheld")
        elif replies[0].headers["content-type"].startswith("image/") and specimen_id == "rare":
            faults.append(f"{where} shows the labels")
        elif not path.endswith("/jobs") and comparable(path, texts[0]) != comparable(path, texts[1]):
            faults.append(f"{where} depends on what is withheld")
    assert not faults, "\n".join(faults)
    assert len(asked) > 80
