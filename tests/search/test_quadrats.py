"""Plot photos: pooling, the networks against transformers, the commands and the route."""

import io
import json
from dataclasses import asdict

import numpy as np
import pytest
from PIL import Image, ImageDraw

from vasculum.api.quadrats import QuadratOptions, Tiling
from vasculum.errors import BadInput
from vasculum.quadrats.head import SpeciesHead
from vasculum.quadrats.survey import survey
from vasculum.wire import Vectors
from vasculum_cli.commands.quadrats import Choices
from vasculum_cli.plot_heads import fit_head_file
from vasculum_cli.plot_tables import read_plots
from vasculum_embedder.models import find_model
from vasculum_embedder.quadrats.features import QuadratSettings, TileEncoder
from vasculum_search.analysis.species_head import fit_species_head

PLANTS = {"Rosa rubra": ("red", "ellipse"), "Poa viridis": ("green", "line"), "Iris azurea": ("blue", "rectangle")}


def photo(name, seed):
    colour, shape = PLANTS[name]
    image = Image.new("RGB", (224, 224), "tan")
    for x, y in np.random.default_rng(seed).integers(0, 190, (25, 2)).tolist():
        getattr(ImageDraw.Draw(image), shape)((x, y, x + 24, y + 30), fill=colour, width=4)
    return image


def plot(left, right):
    image = Image.new("RGB", (448, 448))
    for number, name in enumerate((left, right, left, right)):
        image.paste(photo(name, 10 + number), (number % 2 * 224, number // 2 * 224))
    return image


def jpeg(image):
    image.save(file := io.BytesIO(), "JPEG", quality=95)
    return file.getvalue()


def test_pooling_and_limits():
    def found(rows, **options):
        count = rows.shape[1]
        head = SpeciesHead(
            space="s", names=list("abcdefghijklmnopqrst"[:count]), weights=np.eye(count), bias=np.zeros(count)
        )
        return survey(head, Vectors("s", np.log(rows, dtype=np.float32)), QuadratOptions(scales=[2], **options)).species

    rows = np.array([[0.6, 0.39, 0.01], [0.6, 0.39, 0.01], [0.6, 0.39, 0.01], [0.1, 0.1, 0.8]])
    assert [each.name for each in found(rows, threshold=0.3)] == ["c", "a", "b"]
    assert [each.name for each in found(rows, threshold=0.3, top_per_tile=1)] == ["c", "a"]
    assert [each.name for each in found(rows, threshold=0.3, pooling="mean")] == ["a", "b"]
    assert [each.name for each in found(rows, threshold=0.5, pooling="quantile", quantile=0.5)] == ["a"]
    assert [tile.box for tile in found(rows)[0].tiles] == [(0.5, 0.5, 1, 1)]
    assert len(found(np.full((4, 20), 0.05), threshold=0)) == 15


@pytest.mark.parametrize("photos", [4, 30])
def test_a_relative_of_a_reference_species_is_not_taken_for_it(photos):
    chance = np.random.default_rng(0)
    any_plant, *looks = chance.normal(size=(7, 200))

    def features(*appearances):
        noise = 0.6 * chance.normal(size=(len(appearances), 200))
        return Vectors("s", np.float32(2 * any_plant + appearances + noise))

    head = fit_species_head(features(*looks[:5] * photos), list("abcde" * photos))
    head = SpeciesHead.model_validate_json(head.model_dump_json())
    relative, soil = 0.6 * looks[1] + 0.8 * looks[5], -2 * any_plant
    tiles = features(*[looks[0], relative, looks[5], soil] * 9)
    assert [each.name for each in survey(head, tiles, QuadratOptions(scales=[6])).species] == ["a"]


def test_a_head_with_one_typical_direction_for_each_species_damps_by_it():
    """As the first release wrote them."""
    head = SpeciesHead(
        space="s", names=["a", "b"], weights=9 * np.eye(2, 3), bias=[0, 0], typical=np.eye(2, 3), least_similarity=0.5
    )
    stored = SpeciesHead.model_validate_json(head.model_dump_json(exclude={"counts", "centre"}))
    shares = stored.probabilities(Vectors("s", np.float32([[1, 0, 0], [0, 1, 0], [1, 0, 9]])))
    assert shares == pytest.approx(np.eye(3, 2), abs=0.001)


def test_the_commands_defaults_are_those_of_the_api():
    defaults, choices = QuadratOptions().model_dump(), asdict(Choices())
    assert {name: choices[name] for name in defaults} == defaults | {"scales": ",".join(map(str, defaults["scales"]))}


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "image_size": 56, "patch_size": 14}
    config = transformers.Dinov2Config(**sizes, initializer_range=0.15, id2label=dict(enumerate(PLANTS)))
    network, folder = transformers.Dinov2ForImageClassification(config).eval(), tmp_path_factory.mktemp("checkpoint")
    network.save_pretrained(folder)
    (folder / "preprocessing.json").write_text('{"width": 56, "height": 56}', encoding="utf-8")

    def reference(image):
        pixels = (np.asarray(image) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        batch = torch.tensor(pixels, dtype=torch.float32).permute(2, 0, 1)[None]
        return network(batch).logits.detach().softmax(1).numpy(), network.dinov2(batch)[0].detach().numpy()[0]

    return TileEncoder(find_model(str(folder), QuadratSettings()), QuadratSettings()), reference


def test_a_supplied_checkpoint_agrees_with_transformers(checkpoint, tmp_path):
    encoder, reference = checkpoint
    (image := photo("Rosa rubra", 0).resize((56, 56))).save(file := tmp_path / "photo.png")
    features = encoder.features(file, Tiling(scales=[1], jpeg_quality=0))
    assert encoder.own_head().probabilities(features) == pytest.approx(reference(image)[0], abs=0.03)


def test_only_window_attention_keeps_the_windows_apart(checkpoint, tmp_path):
    encoder, _ = checkpoint
    one, other = (plot("Rosa rubra", right).resize((112, 112), Image.Resampling.NEAREST) for right in list(PLANTS)[1:])

    def first_window(image, mode):
        image.save(file := tmp_path / "plot.png")
        return encoder.features(file, Tiling(mode=mode, windows=2, jpeg_quality=0)).rows[0]

    change = {
        mode: np.abs(first_window(one, mode) - first_window(other, mode)).max()
        for mode in ("window", "hybrid", "global")
    }
    assert change["window"] < 1e-3 < 0.05 < min(change["hybrid"], change["global"])


def test_train_survey_and_evaluate(stack, tmp_path):
    for name in PLANTS:
        (folder := tmp_path / "photos" / name.replace(" ", "_")).mkdir(parents=True)
        for seed in range(3):
            photo(name, seed).save(folder / f"{seed}.jpg")
    plot("Rosa rubra", "Poa viridis").save(tmp_path / "a.jpg")
    plot("Iris azurea", "Poa viridis").save(tmp_path / "b.jpg")
    (truth := tmp_path / "truth.csv").write_text(
        "Plots of 2026\nFile;Transect;Species\na.jpg;north;Rosa rubra L., Poa viridis\n\nb.jpg;south;Iris azurea\n"
        "b.jpg;South;POA VIRIDIS\n",
        encoding="utf-8",
    )
    (thresholds := tmp_path / "thresholds.csv").write_text("transect;threshold\nsouth;1,0E+00\n", encoding="utf-8")
    stack.command("train", "quadrats", tmp_path / "photos", "--out", head := tmp_path / "head.json")
    options = ("--head", head, "--scales=2", "--threshold=0.1", "--thresholds", thresholds)
    scores = json.loads(stack.command("eval", "quadrats", truth, *options).stdout)
    assert (scores["transects"], scores["f1"]) == ({"north": 1, "south": 0}, 0.5)
    with pytest.raises(BadInput, match="no column 'file'"):
        read_plots(thresholds, "file")
    with pytest.raises(BadInput, match="Name another file"):
        fit_head_file(tmp_path / "photos", None, truth)


def test_the_route_fits_a_head_on_a_collection(stack, collection):
    photo_of_plot = jpeg(plot("Rosa rubra", "Poa viridis"))
    with pytest.raises(BadInput, match="two species"):
        stack.client.quadrat(photo_of_plot, collection=collection)
    for name in PLANTS:
        for seed in range(2):
            stack.client.put_specimen(collection, f"{name} {seed}", jpeg(photo(name, seed)), {"scientificName": name})
    found = stack.client.quadrat(photo_of_plot, collection=collection, scales=[2])
    assert {each.name: {tile.box[0] for tile in each.tiles} for each in found.species} == {
        "Rosa rubra": {0},
        "Poa viridis": {0.5},
    }
    with pytest.raises(BadInput, match="no classifier"):
        stack.client.quadrat(photo_of_plot, model="dinov2-small")
