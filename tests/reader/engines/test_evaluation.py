"""`vasculum eval labels`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import vasculum_cli.commands.eval_labels  # noqa: F401
from benchmarks.donut_from_scratch import write_rows
from tests.stack import sheet
from vasculum.errors import BadInput
from vasculum_cli.app import app
from vasculum_reader.evaluation.ted import ted_accuracy
from vasculum_reader.evaluation.truth import read_truth

RECORDS = st.dictionaries(st.sampled_from(["a", "bb", "c"]), st.text("xy ", max_size=5))


def evaluate(*arguments):
    return CliRunner().invoke(app, ["eval", "labels", *map(str, arguments), "--format", "json"])


@pytest.mark.parametrize(
    "found, expected",
    [
        ({"day": "6", "place": " Pisa "}, 1),
        ({"day": "6", "place": "pisa", "year": ""}, 1 - 1 / 7),
        ({"day": "6"}, 1 - 5 / 7),
        ({"day": "6", "where": "Pisa"}, 1 - 1 / 7),  # the key is renamed; the value need not be written again
        ({"day": "6", "place": "Pisa", "year": "1910"}, 1 - 5 / 7),
        ({"place": "Somewhere else altogether"}, 0),
    ],
)
def test_ted_has_donuts_costs(found, expected):
    assert ted_accuracy(found, {"place": "Pisa", "day": "6"}) == pytest.approx(expected)


@given(RECORDS, RECORDS)
def test_ted_is_one_only_for_equal_records(one, other):
    filled = [{key: text.strip() for key, text in each.items() if text.strip()} for each in (one, other)]
    assert 0 <= ted_accuracy(one, other) <= 1
    assert (ted_accuracy(one, other) == 1) == (filled[0] == filled[1])


@pytest.mark.parametrize(
    "name, content",
    [
        ("t.csv", "file,locality,year\nA 1.JPG,Pisa,1910\n"),
        ("t.csv", "\ufeffOur sheets;;\n\nCatalog Number;dwc:Locality;YEAR\na 1;Pisa;1910\n;;\n"),
        ("t.tsv", "associatedMedia\tlocality\tyear\thabitat\nhttps://example.org/A 1.JPG\tPisa\t1910\tNA\n"),
        ("t.jsonl", '\ufeff{"image": "scans/A 1.JPG", "record": {"locality": "Pisa", "year": 1910}}\r\n\r\n'),
        ("t.jsonl", json.dumps({"file_name": "A 1.JPG", "ground_truth": '{"Locality": "Pisa", "Year": "1910"}'})),
        ("t.jsonl", json.dumps({"id": "A 1", "ground_truth": '{"gt_parse": {"locality": "Pisa", "year": 1910}}'})),
    ],
)
def test_truth_as_people_save_it(tmp_path, name, content):
    (tmp_path / "scans").mkdir()
    (image := tmp_path / "scans" / "A 1.JPG").touch()
    (tmp_path / name).write_text(content, encoding="utf-8")
    (only,) = read_truth(tmp_path / name)
    assert {"locality": "Pisa", "year": "1910"}.items() <= only.record.items() and "habitat" not in only.record
    assert only.image() == image


@pytest.mark.parametrize("content, cause", [("{}\n[1]", "Line 2"), ("{", "Line 1"), ('{"plant": "x"}', "Darwin Core")])
def test_bad_truth_names_its_fault(tmp_path, content, cause):
    (tmp_path / "truth.jsonl").write_text(content, encoding="utf-8")
    with pytest.raises(BadInput, match=cause):
        read_truth(tmp_path)


def test_a_spreadsheets_dates_and_numbers_are_respelled_or_refused(tmp_path):
    (table := tmp_path / "t.csv").write_text(
        "eventDate;decimalLatitude\n17.4.1934;−12,5\n3.4.1950;\n", encoding="utf-8"
    )
    assert [sheet.record for sheet in read_truth(table)] == [
        {"eventDate": "1934-04-17", "decimalLatitude": "-12.5"},
        {"eventDate": "1950-04-03"},
    ]
    for term, unclear in (("eventDate", "3/4/1950"), ("eventDate", "12526"), ("minimumElevationInMeters", "1.200")):
        with pytest.raises(BadInput, match=unclear):
            read_truth(write_rows(tmp_path / "t.jsonl", [{term: unclear}]))


def test_stored_readings_are_scored_and_reported(tmp_path):
    truth = [
        {"id": "a", "locality": "Near Alta", "decimalLatitude": "69.97", "month": "06", "text": "one two three four"},
        {"id": "<b>", "locality": "<script>x</script>", "decimalLatitude": "-12.5"},
    ]
    record = {"locality": "near Alta", "decimalLatitude": 69.96871, "eventDate": "1910-06"}
    readings = [
        {"source": "scans/a.jpg", "record": record, "text": "one two\nthree flour"},
        {"source": "scans/<b>.jpg", "record": {"decimalLatitude": 12.5}},
    ]
    files = write_rows(tmp_path / "t.jsonl", truth), write_rows(tmp_path / "r.jsonl", readings)
    scores = json.loads(evaluate(files[0], "--readings", files[1], "--report", tmp_path / "r.html").stdout)
    assert scores["ted"]["mean"] == pytest.approx((1 - 1 / 18 + 1 - 20 / 25) / 2)
    locality = scores["terms"]["locality"]
    assert [locality[name] for name in ("precision", "recall", "f1", "exact")] == pytest.approx([1, 0.5, 2 / 3, 0])
    assert (scores["terms"]["decimalLatitude"]["precision"], scores["terms"]["month"]["f1"]) == (0.5, 1)
    assert scores["text"] == pytest.approx({"characters": 1 / 18, "words": 1 / 4})
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "<b>" not in page
    assert page.index("&lt;script&gt;") < page.index("<ins>N</ins>ear Alta")


def test_images_are_read_and_a_missing_one_counts_as_empty(tmp_path):
    (tmp_path / "a.jpg").write_bytes(sheet())
    rows = [{"file": name, "eventDate": "1950-07-01", "recordNumber": "1000"} for name in ("a.jpg", "lost.jpg")]
    result = evaluate(write_rows(tmp_path / "t.jsonl", rows))
    assert json.loads(result.stdout)["ted"]["mean"] == 0.5
    assert "1 of 2" in str(result.exception)


def test_truth_may_be_one_array_but_not_hold_half_a_letter(tmp_path):
    (file := tmp_path / "truth.json").write_text('[\n{"id": "a", "locality": "Alta"}\n]', encoding="utf-8-sig")
    assert [sheet.record for sheet in read_truth(file)] == [{"locality": "Alta"}]
    file.write_text('{"locality": "Alta"}\n{"locality": "\\ud800"}', encoding="utf-8")
    with pytest.raises(BadInput, match="Line 2"):
        read_truth(file)
