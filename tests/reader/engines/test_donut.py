"""Training Donut, and reading with it."""

import json
import shutil

import pytest
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file

from benchmarks.donut_from_scratch import write_rows, write_untrained
from tests.reader.engines.tiny_donut import train_tiny_donut, vasculum
from tests.stack import sheet
from vasculum.errors import BadInput, Conflict, NotFound
from vasculum.images import open_image
from vasculum.reading import Label, Reading
from vasculum_reader.engines.donut.engine import DonutEngine
from vasculum_reader.engines.donut.network import tags
from vasculum_reader.engines.donut.network.layout import Layout, read_layout
from vasculum_reader.engines.donut.training.feeding import UNTAUGHT, token_rows
from vasculum_reader.engines.donut.training.run import save_checkpoint
from vasculum_reader.engines.donut.training.screening import Target, screen, written_fields
from vasculum_reader.engines.donut.training.starting import add_tags, new_model, new_tokenizer, value_tokens
from vasculum_reader.engines.settings import EngineSettings
from vasculum_reader.page import Line, Page, Region


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return train_tiny_donut(tmp_path_factory.mktemp("donut"))


def transcribe(checkpoint, picture, labels=(), **settings):
    engine = DonutEngine(str(checkpoint), EngineSettings(**settings))
    transcript = engine.transcribe(open_image(picture, 10**8), Page([]), Reading(labels=labels))
    return [{term: line.text for term, line in fields.items()} for fields in transcript.labels]


def test_it_learns_from_scratch_to_read_unseen_renderings(folder):
    def ted(checkpoint):
        result = vasculum(
            "eval", "labels", folder / "unseen", "--engine=donut", "--format=json", donut_checkpoint=checkpoint
        )
        return json.loads(result.stdout)["ted"]["mean"]

    assert ted(folder / "trained") >= 0.9
    assert ted(write_untrained(folder / "trained", folder / "untrained")) < 0.1


def test_a_label_is_cut_out_of_the_sheet_and_turned_upright(folder, tmp_path):
    label, paper = Image.open(folder / "unseen" / "0.png"), Image.new("RGB", (2000, 3000), "white")
    paper.paste(label.transpose(Image.Transpose.ROTATE_270), (1500, 2400))
    paper.save(tmp_path / "sheet.jpg")
    box = (1515 / 2000, 2415 / 3000, (1485 + label.height) / 2000, (2385 + label.width) / 3000)
    found = transcribe(
        folder / "trained", tmp_path / "sheet.jpg", [Label(kind="collector", text="", box=box, rotation=90)]
    )
    assert found == transcribe(folder / "trained", folder / "unseen" / "0.png")


def test_a_checkpoint_in_her_t_format_is_read_through_its_keys(folder, tmp_path):
    other, picture = shutil.copytree(folder / "trained", tmp_path / "her-t"), folder / "unseen" / "0.png"
    for file in other.glob("token*.json"):
        text = file.read_text(encoding="utf-8")
        for ours, theirs in (
            ("verbatimIdentification", "Nome_verbatim"),
            ("locality", "Locality"),
            ("recordedBy", "Leg"),
        ):
            text = text.replace(f"s_{ours}>", f"s_{theirs}>")
        file.write_text(text, encoding="utf-8")
    torch.save(load_file(other / "model.safetensors"), other / "pytorch_model.bin")
    (other / "model.safetensors").unlink()
    (other / "preprocessor_config.json").write_text('{"size": [128, 64]}', encoding="utf-8")
    assert transcribe(other, picture, donut_keys={"Leg": "recordedBy"}) == transcribe(folder / "trained", picture)


def test_an_unusable_checkpoint_is_named(tmp_path):
    with pytest.raises(NotFound, match="not a folder"):
        DonutEngine(str(tmp_path / "typo"), EngineSettings())
    with pytest.raises(BadInput, match="not a usable Donut checkpoint"):
        DonutEngine(str(tmp_path), EngineSettings())


def test_fine_tuning_screens_sheets_learns_new_letters_and_resumes(tmp_path):
    """The base has donut-base's kind of tokenizer, which lacks some letters."""
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *"▁abcdefghijklmnopqrstuvwxyz023456789"]
    base = transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    save_checkpoint(new_model("tiny", len(base)), base, Layout(64, 64), tmp_path / "base")
    (tmp_path / "a.jpg").write_bytes(sheet())
    row = {"file": "a.jpg", "scientificName": "Salix lapponum L.", "recordNumber": "1000", "eventDate": "1950-07-01"}
    truth = write_rows(tmp_path / "truth.jsonl", [row, row, {**row, "file": "lost.jpg"}])
    command = ["train", "donut", truth, "-o", (out := tmp_path / "out"), "--from", tmp_path / "base", "--size=96x128"]
    first = vasculum(*command, "--epochs=1", "--rendered=2")
    assert "Skipped lost.jpg" in first.stderr and "Training on 4 pictures" in first.stderr
    assert "Salix lapponum L.,left out" in (out / "training" / "not-on-label.csv").read_text(encoding="utf-8")
    assert (read_layout(out).views, read_layout(out).width) == (("labels", "sheets"), 96)
    processor = transformers.DonutProcessor.from_pretrained(out)
    assert tags.plain(processor.tokenizer.decode(value_tokens(processor.tokenizer, "1911 no 121"))) == "1911 no 121"
    assert "Resuming after step 1" in vasculum(*command, "--epochs=2", "--rendered=2").stderr
    with pytest.raises(Conflict, match="other files"):
        vasculum("train", "donut", truth, "-o", tmp_path / "base")


def test_screening_keeps_each_value_with_its_label_and_spares_what_cannot_be_read():
    texts = {(0, 0, 1, 0.4): "Carex goodenowii Gay\nNear Alta 1934", (0, 0.6, 1, 1): "Carex nigra (L.) Reichard"}
    labels = [Label(kind="collector", text=text, box=box) for box, text in texts.items()]
    reading = Reading(text="\n".join(texts.values()), record={"scientificName": "Carex nigra", "eventDate": "1934"})
    record = {"scientificName": "Carex nigra", "locality": "Near Alta", "country": "Norway", "eventDate": "1934"}

    def screened(certainty):
        page = Page([Region([[Line(text, box, [certainty] * len(text))]]) for box, text in texts.items()])
        return screen(written_fields(record), page, reading, labels)

    clear, faint = screened(0.99), screened(0.6)
    assert [label.fields for label in clear.labels] == [
        {"locality": "Near Alta", "year": "1934"},
        {"verbatimIdentification": "Carex nigra"},
    ]
    assert "verbatimIdentification" in clear.labels[0].unknown
    assert clear.left_out == faint.unchecked == {"country": "Norway"}
    assert "country" in faint.sheet.fields and "country" not in clear.sheet.fields


def test_an_unknown_term_is_not_taught_as_absent_and_truth_cannot_close_a_field():
    tokenizer = new_tokenizer([], 0)
    add_tags(tokenizer, ["locality"])
    given, wanted = token_rows(Target({"locality": "a</s_locality>b"}, ("family",)), tokenizer)
    assert tokenizer.decode(given) == "<s_herbarium><s_locality>a b</s_locality>"
    assert wanted == [UNTAUGHT, *given[2:], tokenizer.eos_token_id]
