import shutil

import numpy as np
import pytest
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig, ModelInstanceGroup

from tests.embedder.plants import drawn_sheet
from vasculum.errors import BadInput
from vasculum_embedder.description import Preprocessing
from vasculum_embedder.loading import load_encoder
from vasculum_embedder.models import find_model
from vasculum_embedder.plant import Plant
from vasculum_embedder.preprocessing import fit
from vasculum_embedder.settings import EmbedderSettings


def space(folder):
    return find_model(str(folder), EmbedderSettings()).space


def test_the_space_follows_weights_and_preprocessing_but_not_the_place(tiny, tmp_path):
    copy = shutil.copytree(tiny["basic"], tmp_path / "copy")
    assert space(copy) == space(tiny["basic"]) != space(tiny["bottleneck"])
    (copy / "preprocessing.json").write_text('{"filter": "bicubic"}', encoding="utf-8")
    assert space(copy) != space(tiny["basic"])


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("preprocessing.json", '{"widht": 3}', "widht"),
        ("preprocessing.json", '{"view": "patches"}', "only a DINOv2"),
        ("config.json", '{"model_type": "bert"}', "type bert"),
        ("config.json", "{", "not JSON"),
        ("model.safetensors", "cut short", "damaged"),
        ("model.safetensors", None, "lacks model.safetensors"),
    ],
)
def test_a_faulty_folder_names_its_fault(tiny, tmp_path, file, text, cause):
    copy = shutil.copytree(tiny["basic"], tmp_path / "copy")
    (copy / file).write_text(text, encoding="utf-8") if text else (copy / file).unlink()
    with pytest.raises(BadInput, match=cause):
        load_encoder(str(copy), EmbedderSettings())


def test_a_compiled_model_is_kept_and_survives_a_move_and_damage(tiny, tmp_path):
    def vector(data_dir):
        encoder = load_encoder(str(tiny["basic"]), EmbedderSettings(data_dir=data_dir, device="cpu"))
        return encoder.embed_pixels(drawn_sheet()[0]).tolist()

    first = vector(here := tmp_path / "here")
    (blob,) = here.rglob("*.blob")
    written = blob.stat().st_mtime_ns
    assert (vector(here), blob.stat().st_mtime_ns) == (first, written)
    moved = shutil.copytree(here, tmp_path / "moved")
    assert vector(moved) == first
    (blob,) = moved.rglob("*.blob")
    blob.chmod(0o644)
    blob.write_bytes(blob.read_bytes()[: blob.stat().st_size // 2])
    assert vector(moved) == first


def test_the_released_spaces_keep_their_names():
    released = ["dinov2-42c1928844e1cfc7", "dinov2-59e8e43d75f1f0e0", "resnet-8a228d396e4d0917"]
    assert [space(name) for name in ("plant", "plant-fast", "resnet-50")] == released


def test_chroma_subsampling_blurs_colour_along_its_own_axes():
    stripes = np.tile(np.array([[[200, 60, 60], [60, 120, 120]]], np.uint8), (32, 16, 1))

    def error(pixels, subsampling):
        options = Preprocessing(width=32, height=32, jpeg_quality=98, jpeg_subsampling=subsampling)
        return np.abs(fit(pixels, options).astype(int) - pixels).mean()

    assert (
        max(error(stripes, "4:4:4"), error(stripes.swapaxes(0, 1), "4:2:2"), error(stripes.swapaxes(0, 1), "4:1:1")) < 3
    )
    assert min(error(stripes, "4:2:2"), error(stripes.swapaxes(0, 1), "4:2:0")) > 20


def test_the_box_view_is_cropped_and_the_blanked_view_is_black_around_the_plant():
    pixels, mask = drawn_sheet()
    plant = Plant(pixels, mask[2::5, 2::5].astype(np.float32))
    box, blanked = plant.picture("box"), plant.picture("blanked")
    assert box.shape == blanked.shape and box.size < pixels.size / 3
    assert blanked.any(2).sum() == pytest.approx(mask.sum(), rel=0.05)
    assert box[0, 0].all()


def test_the_gpu_repository_follows_tritons_schema(cli, tiny, tmp_path):
    names = cli("models", "export", tmp_path, "--target", "gpu", "--model", tiny["basic"]).out.split()
    texts = {name: (tmp_path / name / "config.pbtxt").read_text(encoding="utf-8") for name in names}
    configs = {name: text_format.Parse(text, ModelConfig()) for name, text in texts.items()}
    for name, config in configs.items():
        assert (config.name, config.instance_group[0].kind) == (name, ModelInstanceGroup.KIND_GPU)
        assert config.HasField("dynamic_batching") and config.max_batch_size > 1
        assert (tmp_path / name / "1" / {"python": "model.py", "onnxruntime": "model.onnx"}[config.backend]).exists()
    accelerator = configs[space(tiny["basic"])].optimization.execution_accelerators.gpu_execution_accelerator[0]
    assert accelerator.parameters["precision_mode"] == "FP16"
    assert {"detector", "recogniser", "jpeg"} <= {name.rpartition("-")[2] for name in names}
