"""The files that commands are given, and those that they write."""

import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
import typer

from vasculum.reading import Reading
from vasculum.settings import Settings
from vasculum_cli.app import app
from vasculum_cli.batch import find_files
from vasculum_cli.readings import write_readings


def test_help_lists_every_command(run):
    listed = {line.split()[0] for line in run("-h").out.splitlines() if line.strip()}
    assert listed >= set(typer.main.get_command(app).commands)
    assert run("--version").out.startswith("vasculum ")


def test_a_folder_gives_its_images_and_says_what_else_it_holds(tmp_path, capsys):
    for name in ("Åsa é/1.JPG", "2.tiff", ".thumbs/1.jpg", "._2.tiff", "3.pdf", "4.PDF"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "more").symlink_to(tmp_path)
    assert find_files([tmp_path]) == [tmp_path / "2.tiff", tmp_path / "Åsa é/1.JPG"]
    said = capsys.readouterr().err
    assert "2 .pdf" in said and "more, which is a link" in said


def test_a_workbook_keeps_text_as_text_and_the_rows_before_ctrl_c(tmp_path):
    record = {"catalogNumber": "000435", "eventDate": "1934-04", "locality": "=1+\x1b\uffff1", "decimalLatitude": -6.5}

    def readings():
        yield Reading(source="a.jpg", record=record, confidence={"eventDate": 0.6, "catalogNumber": 0.99})
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_readings(readings(), "xlsx", tmp_path / "out.xlsx")
    header, row = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
    assert {term: cells[term].value for term in record} == record | {"locality": "=1+  1"}
    assert cells["locality"].data_type == "s"
    assert [term for term, cell in cells.items() if cell.fill.fill_type] == ["eventDate"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["read", ".", "-o", "absent/out.csv"], "no folder absent"),
        (["read", ".", "-o", "out.ods"], "writes no .ods"),
        (["read", ".", "--format", "xlsx"], "needs a file"),
        (["read", "."], "There is no JPEG"),
        (["export", "-c", "main", "--format", "xlsx"], "Name a file"),
        (["move", "absent"], "no folder absent"),
    ],
)
def test_a_mistake_is_refused_before_any_work(run, arguments, said):
    assert said in run(*arguments, fails=True).error
    assert list(Path().iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_from_an_old_disk(run):
    Path(os.fsdecode(b"bl\xe5.txt")).write_text("Carex nigra", encoding="utf-8")
    assert "bl%E5.txt" in run("parse", ".").out


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such bits")
def test_the_data_folder_is_private_also_if_a_model_comes_first(tmp_path):
    assert Settings(data_dir=tmp_path / "data").model_dir.parent.stat().st_mode & 0o077 == 0


def test_a_bad_setting_is_named(run, monkeypatch):
    monkeypatch.setenv("VASCULUM_WORKERS", "many")
    assert run("read", ".", fails=True).error.startswith("Error: VASCULUM_WORKERS: ")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's full device")
def test_printing_to_a_full_disk_is_one_error():
    with Path("/dev/full").open("wb") as full:
        command, env = [sys.executable, "-m", "vasculum_cli", "--version"], os.environ | {"PYTHONUNBUFFERED": ""}
        ended = subprocess.run(command, env=env, stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    assert (ended.returncode, len(ended.stderr.splitlines())) == (1, 1)


def test_an_exported_workbook_holds_text_and_comes_back_unchanged(run, signed_in, stack, collection):
    record = {"catalogNumber": "000435", "eventDate": "1934-04", "locality": "=Hut", "decimalLatitude": -6.5}
    stack.client.put_specimen(collection, "007", record=record | {"decimalLongitude": 8.25})
    run("export", "-c", collection, "-o", "out.xlsx")
    assert list(Path().iterdir()) == [Path("out.xlsx")]
    cells = dict(zip(*openpyxl.load_workbook("out.xlsx", data_only=True).active.values, strict=True))
    assert [cells[term] for term in record] == ["000435", "1934-04", "=Hut", "-6.5"]
    (job,) = stack.client.ingest(collection, "out.xlsx")
    assert job.result["unchanged"] == 1
