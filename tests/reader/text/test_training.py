import json
import random

import numpy as np
import pytest
from typer.testing import CliRunner

from vasculum.settings import Settings
from vasculum_cli.app import app
from vasculum_cli.commands import train_labels  # noqa: F401
from vasculum_reader.synthetic import Material, make_label
from vasculum_reader.synthetic.material import LANGUAGES
from vasculum_reader.text import Interpreter
from vasculum_reader.text.interpreter import SHIPPED_MODEL, TAGGER_FILE
from vasculum_reader.text.tagger import Tagger
from vasculum_reader.text.tags import Tag
from vasculum_reader.text.tokens import tokenize
from vasculum_reader.training.alignment import allowed_tags
from vasculum_reader.training.calibration import calibrate
from vasculum_reader.training.examples import synthetic_examples
from vasculum_reader.training.network import Batch, Network


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_synthetic_label_holds_its_fields(language):
    material, rng = Material(), random.Random(0)
    labels = [make_label(material, rng, language) for _ in range(60)]
    assert not any(mark in label.text for label in labels for mark in "<>{}¶|")
    assert sum("recordedBy" in label.fields for label in labels) > 45
    assert all(label.fields.get("recordNumber", "").split(" ")[0] in label.text for label in labels)


def test_numpy_and_torch_agree():
    examples = synthetic_examples(Material(), None, random.Random(1))
    first, second = next(examples), next(examples)
    tags, _ = Network.load(SHIPPED_MODEL / TAGGER_FILE).eval()(Batch.of([first, second]))
    served = Tagger.load(SHIPPED_MODEL / TAGGER_FILE).tag(first.features).tags
    np.testing.assert_allclose(tags.softmax(1).detach()[: len(served)], served, atol=1e-3)


def test_a_record_is_found_in_its_text():
    text = "Poa annua L.\nNear Lom\nAnna Berg 12 17.IV.1934"
    record = {"scientificName": "Poa annua", "recordedBy": "Berg, A.", "recordNumber": "12", "eventDate": "1934-04-17"}
    allowed = {
        token.text: bits for token, bits in zip(tokenize(text), allowed_tags(text, tokenize(text), record), strict=True)
    }
    assert [allowed[word] for word in ("annua", "Berg", "12", "IV")] == [
        1 << t for t in (Tag.TAXON, Tag.COLLECTOR, Tag.NUMBER, Tag.DATE)
    ]
    assert allowed["Lom"] & 1 << Tag.LOCALITY
    assert not allowed["Lom"] & 1 << Tag.DATE


def test_calibration_learns_the_rate_of_being_right():
    known = [({"bias": 1.0, "rival": rival}, n < right) for rival, right in ((0, 950), (1, 300)) for n in range(1000)]
    weights = calibrate(known).weights
    assert 1 / (1 + np.exp([-weights["bias"], -weights["bias"] - weights["rival"]])) == pytest.approx(
        [0.95, 0.3], abs=0.01
    )


def test_a_herbarium_teaches_the_tagger_its_own_form(tmp_path, monkeypatch, parse):
    """Its collectors write their number where others put the herbarium's."""

    def label(number):
        return f"HERBARIUM\nAcc. No. {number}\nPoa annua L.\nNear the old mill.\nColl. A. Berg\n12 June 1987"

    rows = [{"id": f"s{n}", "text": label(n), "recordNumber": str(n)} for n in range(3001, 9000, 150)]
    (tmp_path / "truth.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    (tmp_path / "records.csv").write_text("recordedBy,locality\nA. Berg,near the old mill\n", encoding="utf-8")
    monkeypatch.setenv("VASCULUM_DATA_DIR", str(tmp_path))
    sources = ["--truth", str(tmp_path / "truth.jsonl"), "--records", str(tmp_path / "records.csv")]
    result = CliRunner().invoke(app, ["train", "labels", *sources, "--sheets", "50"])
    assert result.exit_code == 0, result.exception
    assert "recordNumber" not in parse(label(5555)).record
    assert parse(label(5555), Interpreter(Settings())).record["recordNumber"] == "5555"
