import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from dwca.darwincore.utils import qualname
from dwca.read import DwCAReader
from pyarrow import parquet

from tests.exchange.support import card, export, records, rows_of, run, statuses, table, unzipped, zipped
from tests.stack import sheet
from vasculum.reading import SURE

AWKWARD = {
    "catalogNumber": "000435",
    "scientificName": "Poa alpina L.",
    "eventDate": "1934-04",
    "locality": '=HYPERLINK("x"), <b>Tromsø</b>\nsecond line',
    "decimalLatitude": -12.5,
    "decimalLongitude": -45.25,
    "recordedBy": "A. Berg | K. Lund",
}
PORTAL = {"id": "81", "catalogNumber": "HB1", "occurrenceID": "urn:a:1", "recordedBy": "B. Other", "country": "Norway"}


@pytest.fixture(scope="module")
def herbarium(stack):
    client, name = stack.client, "exported"
    publication = {"publisher": "Fell & Fen Museum", "licence": "CC-BY-4.0", "institution_code": "FFM"}
    client.put_collection(name, title="Sheets <1950", publication=publication)
    files = {"t.csv": table(PORTAL | {"file": "a.jpg | b.png"}), "a.jpg": sheet(0), "b.png": card(20)}
    run(client, name, zipped(files))
    client.correct(name, "HB1", {"habitat": "Scree"})
    client.put_specimen(name, "plain", record=AWKWARD)
    client.correct(name, "plain", reviewed=True)
    return name


def test_csv_is_safe_to_open_and_marks_the_machine(client, herbarium):
    read, plain = rows_of(export(client, herbarium, "csv"))
    assert (plain["catalogNumber"], plain["decimalLatitude"]) == ("000435", "-12.5")
    assert (plain["locality"], plain["machineFilled"]) == ("'" + AWKWARD["locality"], "")
    filled = set(read["machineFilled"].split(" | "))
    assert {"scientificName", "eventDate"} <= filled and not {"recordedBy", "habitat", "country"} & filled


@pytest.mark.parametrize("form", ["csv", "dwca"])
def test_an_export_that_comes_back_changes_nothing(client, herbarium, form):
    before = list(client.specimens(herbarium))
    assert set(statuses(run(client, herbarium, export(client, herbarium, form)))) == {"unchanged"}
    assert list(client.specimens(herbarium)) == before


def test_the_limits(client, herbarium):
    def lines(**options):
        return [json.loads(line) for line in export(client, herbarium, "jsonl", **options).splitlines()]

    (reviewed,) = lines(reviewed=True)
    assert AWKWARD.items() <= reviewed.items()
    specimen = client.specimen(herbarium, "HB1")
    unsure = {term for term, confidence in specimen.confidence.items() if confidence < SURE}
    assert specimen.record.keys() - lines(sure=True)[0].keys() == unsure == set(lines()[0].get("unsure", ()))


def test_since_the_last_export(client, collection):
    def changed():
        return [row["specimenID"] for row in rows_of(export(client, collection, "csv", since="last"))]

    run(client, collection, table({"barcode": "1"}, {"barcode": "2"}))
    assert (changed(), changed()) == (["1", "2"], [])
    client.correct(collection, "2", {"habitat": "Scree"})
    export(client, collection, "csv", reviewed=True)
    assert changed() == ["2"]


def test_the_archive_opens_and_has_what_gbif_asks(stack, herbarium, tmp_path):
    stack.command("export", "--collection", herbarium, "--output", tmp_path / "a.zip")
    with DwCAReader(str(tmp_path / "a.zip")) as archive:
        read, plain = archive.rows
        for term in ("occurrenceID", "basisOfRecord", "scientificName", "eventDate", "institutionCode"):
            assert read.data[qualname(term)] and plain.data[qualname(term)]
        assert plain.data[qualname("locality")] == " " + AWKWARD["locality"]
        assert "eventDate" in json.loads(read.data[qualname("dynamicProperties")])["machineFilled"]
        kinds = [row.rowtype.rpartition("/")[2] for row in read.extensions]
        assert (kinds.count("Identification"), kinds.count("Multimedia")) == (1, 2)
        assert archive.metadata.findtext("dataset/title") == "Sheets <1950"
        assert archive.metadata.findtext("dataset/contact/organizationName") == "Fell & Fen Museum"


@pytest.mark.parametrize("with_images", [False, True])
def test_an_archive_loses_nothing(client, herbarium, collection, with_images):
    def known(name):
        apart = {"collection", "revision", "created_at", "updated_at"}
        return [each.model_dump(exclude=apart) for each in client.specimens(name)]

    run(client, collection, export(client, herbarium, "dwca", with_images=with_images))
    assert known(collection) == known(herbarium)
    assert client.image(collection, "HB1", position=1) == card(20)
    assert client.search(sheet(0), collections=[collection])[0].id == "HB1"


def test_an_edit_in_an_archive_is_imported(client, herbarium, collection):
    files = unzipped(export(client, herbarium, "dwca"))
    files["occurrence.txt"] = files["occurrence.txt"].replace(b"B. Other", b"C. Third")
    run(client, collection, zipped(files), skip_images=True)
    edited = client.specimen(collection, "HB1")
    assert (edited.record["recordedBy"], edited.sources["eventDate"]) == ("C. Third", "read")


def test_symbiota_gets_only_what_is_safe_to_load(client, herbarium):
    files = {name: rows_of(content) for name, content in unzipped(export(client, herbarium, "symbiota")).items()}
    (blanks,) = files["blanks.csv"]
    assert (blanks["catalogNumber"], blanks["portalID"], blanks["sciname"]) == ("HB1", "81", "Salix lanata")
    assert (blanks["eventDate"], blanks["habitat"]) == ("1950-07-01", "Scree")
    assert blanks["recordedBy"] == blanks["country"] == ""
    (conflict,) = files["conflicts.csv"]
    assert (conflict["field"], conflict["portalValue"], conflict["source"]) == ("recordedBy", "B. Other", "read")


def test_a_name_that_differs_is_a_determination_and_no_blank(client, herbarium, collection):
    run(client, collection, export(client, herbarium, "dwca"), skip_images=True)
    run(client, collection, table({"catalogNumber": "HB1", "sciname": "Salix glauca"}))
    client.correct(collection, "HB1", {"catalogNumber": "HB7", "country": "Sweden"})
    files = {name: rows_of(content) for name, content in unzipped(export(client, collection, "symbiota")).items()}
    (blanks,), (determination,) = files["blanks.csv"], files["determinations.csv"]
    assert (blanks["catalogNumber"], blanks["sciname"], blanks["scientificNameAuthorship"]) == ("HB1", "", "")
    assert (determination["sciname"], determination["isCurrent"]) == ("Salix lanata", "0")
    conflicts = {row["field"]: (row["value"], row["source"]) for row in files["conflicts.csv"]}
    assert (conflicts["sciname"], conflicts["country"]) == (("Salix lanata", "read"), ("Sweden", "corrected"))


def test_whole_tables_for_symbiota_and_specify(client, herbarium):
    portal = rows_of(export(client, herbarium, "symbiota-full"))[1]
    assert [portal[name] for name in ("sciname", "eventDate", "associatedCollectors")] == [
        "Poa alpina",
        "1934-04-00",
        "K. Lund",
    ]
    read, plain = rows_of(export(client, herbarium, "specify", date_form="mm/dd/yyyy"))
    assert (read["Start Date"], plain["Start Date"], plain["Collector 2 Last Name"]) == (
        "07/01/1950",
        "04/1934",
        "Lund",
    )
    assert plain["Locality Name"].startswith("'=") and plain["Latitude1"] == "-12.5"


@pytest.mark.parametrize("form", ["xml", "rdf"])
def test_markup_keeps_text_as_text(client, herbarium, form):
    _, plain = ElementTree.fromstring(export(client, herbarium, form))
    assert plain.findtext("{http://rs.tdwg.org/dwc/terms/}locality") == AWKWARD["locality"]


def test_embeddings(client, herbarium):
    (row,) = parquet.read_table(io.BytesIO(export(client, herbarium, "parquet"))).to_pylist()
    assert row["id"] == "HB1"
    assert np.dot(row["embedding"], client.embed(sheet(0)).embedding) == pytest.approx(1, abs=0.01)


def test_an_empty_collection_exports(client, collection):
    assert parquet.read_table(io.BytesIO(export(client, collection, "parquet"))).num_rows == 0
    assert "meta.xml" in unzipped(export(client, collection, "dwca"))
    assert rows_of(export(client, collection, "csv")) == [] and records(client, collection) == {}


def test_a_number_that_two_records_have_is_no_key_for_the_portal(client, collection):
    items = run(client, collection, table(*({"barcode": "7", "taxon": taxon} for taxon in ("Poa annua", "Poa alpina"))))
    client.correct(collection, items[0].specimen, {"habitat": "Scree"})
    files = {name: rows_of(content) for name, content in unzipped(export(client, collection, "symbiota")).items()}
    assert (files["blanks.csv"], len(files["unmatched.csv"])) == ([], 2)
