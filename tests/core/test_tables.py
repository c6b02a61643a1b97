import csv
import gzip
import io
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vasculum.errors import BadInput, TooLarge
from vasculum.packed import unpacking
from vasculum.tables import numbered_rows, read_table, spreadsheet_safe, unescaped

CLEAN = [{"id": "000435", "locality": "Tromsø, N side"}, {"id": "2", "locality": 'The "Fell"; top'}]
CSV = 'id,locality\n000435,"Tromsø, N side"\n2,"The ""Fell""; top"\n'


def read(tmp_path, content, name="t.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_table(tmp_path / name))


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        "Loans of 1950\n\n" + CSV + "\n,\n",
        "Loans of 1950,\n" + CSV,
        'sep=;\nid;locality\n000435;Tromsø, N side\n2;"The ""Fell""; top"\n',
        'id;locality\n000435;Tromsø, N side\n2;"The ""Fell""; top"\n',
        'id\tlocality\n000435\tTromsø, N side\n2\tThe "Fell"; top\n',
        'id, locality\n000435, "Tromsø, N side"\nid,locality\n2, "The ""Fell""; top"',
        'id,locality,,\n000435,"Tromsø, N side",,\n2,"The ""Fell""; top",,\n',
        f"```csv\n{CSV}```\n",
        CSV + "Total,2\n",
        CSV.replace("\n0", "\n-,(m)\n0").replace("side", "side\0"),
        '| id | locality |\n|---|:--|\n| 000435 | Tromsø, N side |\n| 2 | The "Fell"; top |\n',
        pytest.param(gzip.compress(CSV.encode()), id="gzip"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == CLEAN


def test_no_cell_is_lost_to_a_missing_or_doubled_header(tmp_path):
    assert read(tmp_path, "a,a,,b\n1,2,3,4,5\n6\n") == [
        {"a": "1", "a #2": "2", "column 3": "3", "b": "4", "column 5": "5"},
        {"a": "6", "a #2": "", "b": ""},
    ]


def test_a_row_of_units_passes_its_feet_to_the_header(tmp_path):
    assert read(tmp_path, "id,alt,lat\n,[ft],°\nSum,300,N\n") == [{"id": "Sum", "alt (ft)": "300", "lat": "N"}]


def test_another_separator_inside_quoted_lines_misleads_nobody(tmp_path):
    assert read(tmp_path, "a,b,c\n" + '1,";\n1",;\n' * 2) == [{"a": "1", "b": ";\n1", "c": ";"}] * 2


def test_one_column_may_hold_commas(tmp_path):
    assert read(tmp_path, "file\na.jpg\nb;1.jpg\n") == [{"file": "a.jpg"}, {"file": "b;1.jpg"}]


def test_a_short_header_is_found_by_its_names(tmp_path):
    (tmp_path / "t").write_text("Made by,A. Berg\nid,locality\n1,Fell\n", encoding="utf-8")
    assert list(numbered_rows(tmp_path / "t", is_header={"id", "locality"}.__contains__)) == [
        (3, {"id": "1", "locality": "Fell"})
    ]


def test_an_open_quotation_mark_swallows_no_row(tmp_path):
    rows = read(tmp_path, 'id\tnote\n1\t"tall\n2\tlow\n3\t5" wide\n')
    assert [row["note"] for row in rows] == ['"tall', "low", '5" wide']
    with pytest.raises(BadInput, match="quotation mark is not closed"):
        read(tmp_path, 'id,note\n1,"tall\n2,low\n')


@pytest.mark.parametrize(
    ("content", "cause"),
    [("id\nø".encode("cp1252"), "not UTF-8"), (b"\xd0\xcf\x11\xe0", "old format"), (b"PK\3\4", "not a readable")],
)
def test_an_unreadable_file_names_its_cause(tmp_path, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path, content)


def test_a_workbook_gives_what_excel_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet()
    sheet.append(["id", "date", "month", "big", "fault"])
    sheet.append([435, datetime(1950, 7, 4), datetime(1950, 7, 1), 123456789012.0, "#N/A"])
    sheet["A2"].number_format, sheet["C2"].number_format = "000000", "mmm-yy"
    book.save(tmp_path / "upload")
    expected = {"id": "000435", "date": "1950-07-04", "month": "1950-07", "big": "123456789012", "fault": ""}
    assert list(read_table(tmp_path / "upload")) == [expected]


@pytest.mark.parametrize(
    "cell", ['<c t="s"><v>7</v></c>', "<c><v>one</v></c>", '<c s="9"><v>1</v></c>', '</row><row r="99999999999"><c/>']
)
def test_a_damaged_workbook_is_bad_input(tmp_path, cell):
    book = openpyxl.Workbook()
    book.active.append(["id", "name"])
    book.save(whole := io.BytesIO())
    with ZipFile(whole) as parts, ZipFile(damaged := io.BytesIO(), "w") as packed:
        for name in parts.namelist():
            packed.writestr(name, parts.read(name).replace(b"</row>", f"{cell}</row>".encode()))
    with pytest.raises(BadInput, match="not a readable table"):
        read(tmp_path, damaged.getvalue())


def test_a_zip_with_any_byte_damaged_is_read_or_refused(tmp_path):
    with ZipFile(whole := io.BytesIO(), "w", ZIP_DEFLATED) as packed:
        packed.writestr("ø.csv", CSV)
    content, refused = whole.getvalue(), 0
    for position, byte in enumerate(content):
        (tmp_path / "z").write_bytes(content[:position] + bytes([byte ^ 0xFF]) + content[position + 1 :])
        try:
            with unpacking("z"), ZipFile(tmp_path / "z") as packed:
                assert [packed.read(name) for name in packed.namelist()] in ([CSV.encode()], [])
        except BadInput:
            refused += 1
    assert refused > len(content) / 2


def test_a_packed_table_may_not_swell_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr("vasculum.packed._ALWAYS_UNPACKED", 1000)
    with pytest.raises(TooLarge, match="100 times"):
        read(tmp_path, gzip.compress(b"a,b\n" * 100_000))


CELLS = st.text(st.sampled_from('ab1 ,;|\t"\nø'), max_size=8).map(str.strip)


@given(st.lists(st.tuples(CELLS.filter(bool), CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "name", "place"), *rows])
    assert [tuple(row.values()) for row in read(tmp_path_factory.mktemp("t"), text.getvalue())] == rows


@pytest.mark.parametrize("text", ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1,2+cmd|a"])
def test_a_formula_is_made_text(text):
    assert spreadsheet_safe(text) == f"'{text}"


@pytest.mark.parametrize("value", [-12.5, "-12.5", "-1e-05", "-12.5, -45.25", "-12°30'S", "Fell = top"])
def test_numbers_and_coordinates_stay_as_they_are(value):
    assert spreadsheet_safe(value) == str(value)


@given(st.text(st.sampled_from("'=-+@1a \t"), max_size=5))
def test_escaping_can_be_undone(text):
    assert unescaped(spreadsheet_safe(text)) == text
