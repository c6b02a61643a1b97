import csv
import json

import pytest
from PIL import Image
from typer.testing import CliRunner

import vasculum_cli.commands.read  # noqa: F401
from tests.reader.sheets import COLLECTOR, encoded, label
from vasculum.errors import BadInput, Conflict
from vasculum_cli.app import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def text_file(tmp_path):
    file = tmp_path / "label.txt"
    file.write_text("\r\n".join(COLLECTOR).replace("Halvorsen", "Sætre"), encoding="utf-8-sig", newline="")
    return file


def test_read_goes_on_past_a_bad_file_and_draws_each_good_one(tmp_path):
    for name in ("in/a/1.jpg", "in/b/1.jpg"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(encoded(label(COLLECTOR)))
    (tmp_path / "in/a/0.jpg").write_bytes(b"not an image")
    result = run("read", tmp_path / "in", "--draw", tmp_path / "drawn")
    readings = [json.loads(line) for line in result.stdout.splitlines()]
    assert [reading["source"] for reading in readings] == [str(tmp_path / "in" / part / "1.jpg") for part in "ab"]
    assert readings[0]["record"]["eventDate"] == "1963-07-14"
    assert "0.jpg: The file is not a JPEG" in result.stderr
    assert str(result.exception) == "1 of 3 files failed."
    for part in "ab":
        with Image.open(tmp_path / "drawn" / part / "1.jpg.regions.jpg") as drawing:
            assert drawing.size == label(COLLECTOR).size
            assert any(green > red + 60 for _, (red, green, _) in drawing.getcolors(10**6))


def test_csv_opens_safely_in_a_spreadsheet(text_file, tmp_path):
    text_file.write_text("=" + text_file.read_text("utf-8-sig"), encoding="utf-8")
    assert run("parse", text_file, "-o", tmp_path / "out.csv").exit_code == 0
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfsource,")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["recordedBy"], row["eventDate"]) == ("M. Sætre", "1963-07-14")
    assert row["verbatimLabel"].startswith("'=FLORA OF NORWAY\n")


def test_an_existing_output_is_kept(text_file):
    before = text_file.read_bytes()
    assert isinstance(run("parse", text_file, "-o", text_file).exception, Conflict)
    assert text_file.read_bytes() == before


def test_the_table_shows_text_as_text(text_file):
    text_file.write_text("\n".join(COLLECTOR).replace("upper", "[bold]upper\x1b[2J"), encoding="utf-8")
    shown = run("parse", text_file, "--format", "table").stdout
    assert "1963-07-14" in shown and "[bold]upper" in shown and "\x1b" not in shown


def test_flags_set_the_options(text_file):
    text_file.write_text("\n".join([*COLLECTOR[:-1], "Date 3/4/63"]), encoding="utf-8")
    result = run("parse", text_file, "--date-order", "month-first", "--earliest-year", 1950)
    assert json.loads(result.stdout)["record"]["eventDate"] == "1963-03-04"
    refusal = run("parse", text_file, "--latest-year", 63).exception
    assert isinstance(refusal, BadInput) and "--latest-year" in str(refusal)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("Sætre".encode("latin-1"), "not UTF-8"), (b"a " * 30_000, "longer")],
    ids=["latin-1", "long"],
)
def test_a_bad_text_file_is_named(text_file, content, cause):
    (text_file.parent / "bad.txt").write_bytes(content)
    result = run("parse", text_file.parent)
    assert cause in result.stderr and result.exit_code == 1
    assert json.loads(result.stdout)["source"] == str(text_file)
