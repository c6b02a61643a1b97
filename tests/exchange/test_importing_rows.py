import gzip
import io
from itertools import islice

import openpyxl
import pytest

from tests.exchange.support import records, rows_of, run, statuses, table, zipped
from vasculum.errors import BadInput, Forbidden, UnsupportedMedia

ROWS = (
    {"Barcode": "000435", "Taxon": "Poa alpina L.", "Collector": "A. Berg", "Date": "25/04/1950", "Drawer": "7"},
    {"Barcode": "000436", "Taxon": "Carex nigra", "Collector": "K. Lund", "Date": "03/04/1951", "Drawer": "9"},
)


def test_a_table_becomes_records_once(client, collection):
    assert statuses(run(client, collection, table(*ROWS))) == ["created"] * 2
    first = list(client.specimens(collection))
    assert [(each.id, each.record["catalogNumber"], each.record["eventDate"]) for each in first] == [
        ("000435", "000435", "1950-04-25"),
        ("000436", "000436", "1951-04-03"),
    ]
    assert statuses(run(client, collection, table(*ROWS[::-1]))) == ["unchanged"] * 2
    assert list(client.specimens(collection)) == first
    assert [each.id for each in client.specimens(collection, q="lund")] == ["000436"]


def test_a_workbook_and_a_zipped_table_give_the_same(client, collection):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Accessions"], [], list(ROWS[0]), *(list(row.values()) for row in ROWS)):
        book.active.append(row)
    book.save(file)
    assert [item.source for item in run(client, collection, file.getvalue())] == ["row 4", "row 5"]
    assert statuses(run(client, collection, zipped({"a/t.csv": table(*ROWS)}))) == ["unchanged"] * 2


def test_a_dry_run_shows_the_match_and_stores_nothing(stack, client, collection):
    preview = client.preview_import(collection, table(*ROWS), mapping={"Drawer": "disposition", "Collector": None})
    targets = ["catalogNumber", "scientificName", None, "eventDate", "disposition"]
    assert [column.target for column in preview.columns] == targets
    assert (preview.records, preview.sample[0].specimen, preview.sample[0].record["day"]) == (2, "000435", 25)
    reply = stack.http.post(f"/v1/collections/{collection}/imports?dry_run=true", files={"file": table(ROWS[1])})
    assert "date_order" in reply.json()["blockers"][0]
    assert records(client, collection) == {}


def test_a_later_table_changes_only_its_own_columns(client, collection):
    run(client, collection, table(ROWS[0] | {"occurrenceID": "urn:a:1", "habitat": "Scree"}))
    client.correct(collection, "000435", {"locality": "Fell"})
    later = {"catalogNumber": "000435", "occurrenceID": "urn:a:2", "habitat": "", "locality": "Fen", "county": "Troms"}
    (item,) = run(client, collection, table(later))
    record = client.specimen(collection, "000435").record
    assert (item.status, record["occurrenceID"], record["recordedBy"]) == ("updated", "urn:a:1", "A. Berg")
    assert (record["locality"], record["county"], record.get("habitat")) == ("Fell", "Troms", None)
    assert "keeps its occurrenceID" in item.warnings[0]
    with pytest.raises(BadInput, match="cannot be corrected"):
        client.correct(collection, "000435", {"occurrenceID": "x"})


@pytest.mark.parametrize(
    "rows",
    [
        [{"catalogNumber": "7", "institutionCode": "A"}, {"catalogNumber": "7", "institutionCode": "B"}],
        [{"id": "1", "taxon": "Poa annua"}, {"id": "1", "taxon": "Carex nigra"}],
        [{"catalogNumber": "12-3", "taxon": "Poa annua"}, {"catalogNumber": "1-23", "taxon": "Poa annua"}],
        [{"catalogNumber": "s.n.", "taxon": "Poa annua"}, {"catalogNumber": "s.n.", "taxon": "Carex nigra"}],
        [{"catalogNumber": "1.23E+11", "taxon": "Poa annua"}, {"catalogNumber": "1.23E+11", "taxon": "Carex nigra"}],
        [{"catalogNumber": "5", "id": "6", "taxon": "Poa annua"}, {"catalogNumber": "", "id": "5", "taxon": "Poa"}],
    ],
)
def test_different_specimens_are_never_merged(client, collection, other, rows):
    assert statuses(run(client, collection, table(*rows))) == ["created"] * 2
    assert statuses(run(client, collection, table(*rows[::-1]))) == ["unchanged"] * 2
    assert [run(client, other, table(row))[0].status for row in rows] == ["created"] * 2


def test_one_bad_row_fails_alone(stack, client, collection):
    rows = [{"barcode": "1", "locality": "=x" * 30_000}, {"barcode": "=2", "lat": "95"}, {"barcode": "=2", "lat": "95"}]
    job = client.wait(client.start_import(collection, table(*rows)))
    assert job.result == {"created": 1, "updated": 0, "unchanged": 1, "failed": 1, "with_warnings": 2}
    report = rows_of(stack.http.get(f"/v1/jobs/{job.id}/report").content)
    assert [(row["source"], row["specimen"]) for row in report] == [("row 2", ""), ("row 3", "'=2"), ("row 4", "'=2")]
    assert "longer than the limit" in report[0]["error"]


@pytest.mark.parametrize(
    ("content", "options", "error", "cause"),
    [
        (b"", {}, BadInput, "no row"),
        (b"a,b\n1,2\n", {}, BadInput, "No header"),
        (b"%PDF-1.7", {}, UnsupportedMedia, "no table"),
        (b"PK\3\4 cut off", {}, BadInput, "damaged"),
        (b'{"a": 1}', {}, BadInput, "not a IIIF manifest"),
        (zipped({"meta.xml": "<archive"}), {}, BadInput, "meta.xml"),
        (table(ROWS[1]), {}, BadInput, "day-first or month-first"),
        (table(*ROWS), {"name_pattern": "("}, BadInput, "regular expression"),
        (table(*ROWS), {"webhook_url": "http://127.0.0.1/"}, BadInput, "webhook_secret"),
        (None, {"source": "scans"}, Forbidden, "VASCULUM_IMPORT_ROOTS"),
        (None, {}, BadInput, "Send one of"),
    ],
)
def test_a_refusal_names_its_cause(client, collection, content, options, error, cause):
    with pytest.raises(error, match=cause):
        client.start_import(collection, content, **options)


def test_a_portal_archive_brings_history_and_the_security_flag(client, collection):
    def section(tag, kind, file, terms):
        fields = "".join(f'<field index="{n}" term="http://terms.test/{term}"/>' for n, term in enumerate(terms, 1))
        key = "id" if tag == "core" else "coreid"
        form = f'encoding="UTF-8" fieldsTerminatedBy="\\t" rowType="http://terms.test/{kind}"'
        return f'<{tag} {form}><files><location>{file}</location></files><{key} index="0"/>{fields}</{tag}>'

    def archive(location):
        core = section("core", "Occurrence", location, ["catalogNumber", "locality", "localitySecurity"])
        history = section("extension", "Identification", "i.txt", ["scientificName", "identificationIsCurrent"])
        meta = f'<archive xmlns="http://rs.tdwg.org/dwc/text/">{core}{history}</archive>'
        tables = {"o.txt": "81\tA1\tFell\t1\n82\tA2\tFen\t0\n", "i.txt": "82\tPoa annua\t1\n82\tPoa alpina\t0\n"}
        return zipped({"meta.xml": meta, **tables})

    run(client, collection, archive("o.txt"))
    first, second = client.specimens(collection)
    assert (first.protected, second.protected) == (True, False)
    assert [each.scientificName for each in second.identifications] == ["Poa alpina", "Poa annua"]
    with pytest.raises(BadInput, match="does not agree"):
        client.start_import(collection, archive(__file__))


def test_the_start_of_every_real_catalogue_imports(client, shared):
    for file in sorted((shared / "data" / "occurrences").glob("*.csv.gz")):
        with gzip.open(file) as lines:
            start = b"".join(islice(lines, 150))
        collection = client.put_collection(file.name.split(".")[0]).name
        items = run(client, collection, start, skip_images=True)
        found = records(client, collection).values()
        assert "failed" not in statuses(items)
        assert len(found) > 0.8 * len(items), file.name
        for term in ("scientificName", "recordedBy", "eventDate"):
            assert sum(term in record for record in found) > len(found) / 2 or (term, file.name[:3]) == (
                "scientificName",
                "nfn",
            )


def test_a_spreadsheets_own_rows_and_spaces_are_no_data(client, collection):
    rows = [
        {"barcode": "", "note to self": "(mm)"},
        {"note to self": "ask Berg"},
        {"barcode": "HB\xa01", "taxon": "Poa\xa0annua"},
        {"barcode": "Total", "taxon": "one species"},
        {"barcode": "Total"},
    ]
    assert statuses(run(client, collection, table(*rows))) == ["failed", "created", "failed"]
    assert records(client, collection)["HB 1"]["scientificName"] == "Poa annua"
