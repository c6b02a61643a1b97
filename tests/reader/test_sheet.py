import importlib.util
import pickle
from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.reader.sheets import (
    COLLECTOR,
    SLIP,
    barcode,
    chart,
    encoded,
    label,
    reader,
    rows_of,
    ruler,
    scan,
    sheet,
    write,
)
from vasculum.images import open_image
from vasculum.runners.openvino import OpenVinoRunner
from vasculum.settings import Settings
from vasculum_reader.sheet.networks import network_files
from vasculum_reader.sheet.scanner import Scanner


def texts(page):
    return [rows_of(region) for region in page.regions]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_turned_sheet_is_read_upright_and_in_order(turn):
    page = scan(sheet((label(SLIP), (900, 1800)), (label(COLLECTOR), (900, 2050))).rotate(-turn, expand=True))
    assert texts(page) == [SLIP, COLLECTOR]
    assert [region.rotation for region in page.regions] == [turn, turn]
    assert not page.warnings


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_one_turned_label(turn):
    page = scan(sheet((label(SLIP).rotate(-turn, expand=True), (120, 1500)), (label(COLLECTOR), (900, 2050))))
    assert [(rows_of(region), region.rotation) for region in page.regions] == [(SLIP, turn), (COLLECTOR, 0)]


@pytest.mark.parametrize("zoom", [0.5, 1, 5])
@pytest.mark.parametrize("tilt", [0, 6])
def test_a_cropped_label_at_any_size(zoom, tilt):
    paper = label(COLLECTOR).rotate(tilt, Image.Resampling.BICUBIC, expand=True, fillcolor=(250,) * 3)
    assert texts(scan(paper.resize([round(side * zoom) for side in paper.size]))) == [COLLECTOR]


@pytest.mark.parametrize("place", [(900, 1924), (280, 2050)], ids=["above", "beside"])
def test_touching_labels_stay_apart(place):
    page = scan(sheet((label(SLIP, tone=236), place), (label(COLLECTOR), (900, 2050))))
    assert sorted(texts(page)) == [COLLECTOR, SLIP]


def test_a_form_with_rules_and_wide_gaps_is_one_label():
    form = label(["Name", "", "", "", "", "", "Collector"], width=900)
    write(form, (520, 50), "Salix lanata")
    write(form, (690, 326), "July 1963")
    ImageDraw.Draw(form).line((30, 70, 870, 70), "black", 5)
    assert texts(scan(sheet((form, (600, 1900))))) == [("Name Salix lanata", "Collector July 1963")]


def test_a_dotted_line_is_not_text():
    form = label(["Name          Salix     lanata", "Habitat      Wet     meadow", "Collector    M. Halvorsen"])
    for y in (53, 99, 145):
        for x in range(160, 600, 7):
            ImageDraw.Draw(form).ellipse((x, y, x + 2, y + 2), (110,) * 3)
    assert texts(scan(form)) == [("Name Salix lanata", "Habitat Wet meadow", "Collector M. Halvorsen")]


def test_faint_pencil_on_the_sheet_is_read():
    mount = sheet((label(COLLECTOR), (900, 2050)))
    write(mount, (200, 1700), "Salix glauca", size=32, ink=196)
    assert texts(scan(mount)) == [("Salix glauca",), COLLECTOR]


@pytest.mark.parametrize(("ground", "ink"), [(20, 240), (250, 20)], ids=["black", "white"])
def test_rulers_and_charts_are_marked_and_reach_no_field(ground, ink):
    mount = sheet((ruler(ground, ink, "Brazil"), (60, 60)), (chart(), (1150, 700)), (label(COLLECTOR), (900, 2050)))
    assert [region.kind for region in scan(mount).regions] == ["ruler", "chart", None]
    assert "Brazil" not in str(reader().read(encoded(mount)).record)


def test_a_label_of_measurements_is_no_ruler():
    notes = ("Leaves 1-2 x 3-4 cm", "petals 5-6 mm")
    assert [(region.kind, rows_of(region)) for region in scan(label(notes)).regions] == [(None, notes)]


@pytest.mark.parametrize(
    ("form", "text", "scale"),
    [
        ("Code39", "O-V-2041177", 1.6),
        ("Code128", "K000412345", 1.6),
        ("Code128", "K000412345", 4),
        ("QRCode", "https://example.org/specimen/L.2180891", 3),
        ("DataMatrix", "B 10 0123456", 4),
    ],
)
@pytest.mark.parametrize("turn", [0, 33, 90])
def test_barcodes_small_or_askew(form, text, scale, turn):
    code = barcode(text, form, scale).rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    page = scan(sheet((code, (200, 1500))))
    assert [(found.text, found.format) for found in page.barcodes] == [(text, form)]
    left, top, right, bottom = page.barcodes[0].box
    assert left < (200 + code.width / 2) / 1600 < right and top < (1500 + code.height / 2) / 2400 < bottom
    assert [region.kind for region in page.regions] == ["barcode"]


@pytest.mark.parametrize(
    "foreign",
    [
        ("ГЕРБАРИЙ БОТАНИЧЕСКОГО САДА", "Мурманская область, берег озера"),
        ("העשבייה הלאומית בירושלים", "מדרון סלעי ליד הכפר"),
    ],
    ids=["Cyrillic", "Hebrew"],
)
def test_an_unreadable_script_gives_a_warning_and_no_nonsense(foreign):
    page = scan(label([foreign[0], "Salix lanata L.", foreign[1]]))
    assert texts(page) == [("[…]", "Salix lanata L.", "[…]")]
    assert "script" in page.warnings[0]


def test_numbers_and_latin_survive_in_an_unreadable_line():
    page = scan(label(["Salix lanata - ива мохнатая", "Собрано 12 июля 1965"]))
    assert [row.replace(" -", "") for row in texts(page)[0]] == ["Salix lanata […]", "[…] 12 […] 1965"]


def test_real_japanese_is_read_and_real_korean_is_flagged(shared):
    japanese = reader().read(shared / "data/labels/lichen-labels/images/a896fdf595.jpg")
    korean = reader().read(sorted((shared / "data/images/viola/images").iterdir())[1])
    assert sum(character >= "⺀" for character in japanese.text) >= 8 and "[…]" not in japanese.text
    assert "[…]" in korean.text and any("script" in warning for warning in korean.warnings)


def test_a_line_tells_where_and_how_sure_each_character_is():
    line = pickle.loads(pickle.dumps(scan(label(COLLECTOR)))).regions[0].rows[1][0]
    assert line.text == "Salix lanata L."
    assert len(line.certainties) == len(line.offsets) == len(line.text)
    assert list(line.offsets) == sorted(line.offsets) and 0 < line.offsets[0] < 0.15 < 0.85 < line.offsets[-1] <= 1
    assert min(line.certainties[:5]) > 0.9
    right, capitals, near, far = line.likelihoods(6, 12, ["lanata", "LANATA", "lunata", "glauca"])
    assert right == capitals > -0.5 > near > far


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (9000, 2), (700, 1000)])
def test_an_image_without_text(size):
    noise = np.random.default_rng(0).integers(180, 256, size[::-1], np.uint8)
    page = scan(Image.fromarray(noise))
    assert (page.regions, page.barcodes, page.warnings) == ([], [], [])


def test_a_processor_without_bf16_reads_the_same(monkeypatch):
    monkeypatch.setattr("vasculum.runners.openvino.openvino.Core.get_property", lambda *_: ["FP32"])
    files = network_files(Settings().model_dir)
    scanner = Scanner(OpenVinoRunner(files.detector, 1), OpenVinoRunner(files.recogniser, 1), files.classifier)
    assert texts(scanner.scan(open_image(encoded(label(COLLECTOR)), 10**8))) == [COLLECTOR]


@pytest.mark.parametrize(("name", "least"), [("ny-sheets", 0.88), ("lichen-labels", 0.95)])
def test_words_and_barcodes_of_real_sheets(shared, name, least):
    spec = importlib.util.spec_from_file_location("score_labels", shared / "tools" / "score_labels.py")
    spec.loader.exec_module(scorer := importlib.util.module_from_spec(spec))
    folder, wanted, found = shared / "data" / "labels" / name, 0, 0
    for truth in scorer.lines(folder / "truth.jsonl")[::6]:
        page = reader().scanner.scan(open_image(folder / "images" / f"{truth['id']}.jpg", 10**8))
        words = Counter(word for word in scorer.words(truth["text"], 3) if word not in scorer.RULER_AND_LOGO)
        wanted, found = wanted + words.total(), found + (words & Counter(scorer.words(texts(page), 3))).total()
        assert {scorer.digits(code.text) for code in page.barcodes} <= {
            scorer.digits(truth["fields"].get("catalogNumber"))
        }
    assert found / wanted > least
