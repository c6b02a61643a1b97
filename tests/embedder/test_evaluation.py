import json

import numpy as np
import pytest

from tests.embedder.plants import jpeg
from vasculum.errors import BadInput
from vasculum_embedder.evaluation import Evaluation, sample
from vasculum_embedder.sheets import from_table

NAMES = ["Carex nigra L.", "Carex flava", "Poa annua", "Poa alpina"]


@pytest.fixture
def table(tmp_path):
    rows = [f"{n}.jpg,{NAMES[n % 4]},{'KW'[n // 12]}" for n in range(24)]
    (tmp_path / "specimens.csv").write_text("\n".join(["file,scientificName,institutionCode", *rows]), encoding="utf-8")
    return tmp_path / "specimens.csv"


def evaluation(table, *parts):
    vectors = np.hstack([*parts, np.random.default_rng(0).normal(0, 0.01, (24, 2))])
    return Evaluation(from_table(table), vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


SPECIES, GENUS, HERBARIUM = np.eye(4)[np.arange(24) % 4], np.eye(2)[np.arange(24) % 4 // 2], np.eye(2).repeat(12, 0)


def test_an_encoder_that_sees_the_plant_scores_full_marks(table):
    figures = evaluation(table, SPECIES, GENUS).figures([("Carex", "Poa")])
    for name in ("nearest neighbour top-1", "linear, random, macro-F1", "SVM, unseen herbarium, accuracy"):
        assert figures[f"species: {name}"] == figures[f"genus: {name}"] == 1
    assert figures["pair: Carex or Poa, macro-F1"] == figures["institutionCode: species top-1 among the others"] == 1
    assert figures["institutionCode: the same in a perfect search"] == 0.4
    assert figures["species: silhouette"] > 0.9
    assert not any(name.startswith(("order", "family", "species: linear, unseen species")) for name in figures)


def test_an_encoder_that_sees_the_herbarium_is_shown_up(table):
    figures = evaluation(table, HERBARIUM).figures()
    assert figures["institutionCode: nearest neighbour has the same"] == 1
    assert figures["species: linear, unseen herbarium, accuracy"] < 0.5


def test_knowing_each_species_by_heart_does_not_help_with_unseen_ones(table):
    figures = evaluation(table, SPECIES).figures()
    assert figures["genus: linear, random, accuracy"] == 1
    assert figures["genus: linear, unseen species, accuracy"] < 0.7


def test_a_genus_of_one_species_is_not_asked_for_without_that_species(table):
    table.write_text(table.read_text(encoding="utf-8").replace("Poa alpina", "Luzula pilosa"), encoding="utf-8")
    figures = evaluation(table, np.eye(3)[(np.arange(24) % 4 - 1).clip(0)]).figures()
    assert figures["genus: linear, unseen species, accuracy"] == 1


def test_a_channel_lists_its_sheets_and_a_sample_keeps_kin(table):
    most = evaluation(table, SPECIES).exciting(2)["most"]
    assert sorted(most) == sorted(str(table.parent / f"{n}.jpg") for n in range(2, 24, 4))
    assert len({sheet.fact("species") for sheet in sample(from_table(table), 4)}) == 2


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    (table := tmp_path / "t.csv").write_text(
        "Our sheets;;\n;;\nFile Name;Scientific name;ORDER\nimg\\a.jpg;CAREX NIGRA;poales\n", "utf-8"
    )
    (sheet,) = from_table(table)
    assert (sheet.source(), sheet.fact("species"), sheet.fact("order")) == (
        tmp_path / "img/a.jpg",
        "Carex nigra",
        "Poales",
    )
    table.write_text("photo,name\na,b\n", "utf-8")
    with pytest.raises(BadInput, match="column named `file`"):
        from_table(table)


def test_the_command_compares_models(cli, tiny, table):
    for n in range(23):
        colour = [(250, 0, 0), (0, 250, 0), (0, 0, 250), (250, 250, 250)][n % 4]
        (table.parent / f"{n}.jpg").write_bytes(jpeg(np.full((40, 40, 3), colour, np.uint8)))
    command = ["eval", "embeddings", table.parent, "--model", tiny["basic"], "--model", tiny["dinov2"]]
    out, err = cli(*command, "--format", "json")
    assert [result["figures"]["species: nearest neighbour top-1"] for result in json.loads(out).values()] == [1, 1]
    assert "23.jpg" in err
    assert "Carex or Poa" in cli(*command[:-2]).out
