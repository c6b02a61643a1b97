"""A real OpenAI-compatible server: llama.cpp with SmolVLM-256M, converted from its safetensors."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
import pytest
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
HOME = Path(__file__).parents[2] / ".cluster"


@contextmanager
def llama_server(log):
    """Gives the base URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program, (text, vision) = _program(), _model_files()
    command = [program, "-m", text, "--mmproj", vision, *f"--port {port} -c 2048 -np 1 -t 1 --no-warmup".split()]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while True:
                assert server.poll() is None, log.read_text(encoding="utf-8")
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health").is_success:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _program():
    if found := shutil.which("llama-server") or shutil.which("llama-server", path=HOME / "llama" / "bin"):
        return found
    if not shutil.which("micromamba"):
        pytest.skip("needs llama-server, or micromamba to install it")
    subprocess.run(
        ["micromamba", "create", "-yqp", HOME / "llama", "-c", "conda-forge", "llama.cpp=*=cpu*"], check=True
    )
    return HOME / "llama" / "bin" / "llama-server"


def _model_files():
    files = HOME / "smolvlm-text.gguf", HOME / "smolvlm-vision.gguf"
    if not all(file.exists() for file in files):
        folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"]))
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        weights = load_file(folder / "model.safetensors")
        HOME.mkdir(exist_ok=True)
        _write_text_model(files[0], folder, config["text_config"], weights)
        _write_vision_model(files[1], config, weights)
    return files


def _write_text_model(file, folder, config, weights):
    writer = gguf.GGUFWriter(None, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    own = {name.replace("text_model.", ""): each for name, each in weights.items() if "text_" in name or "lm_" in name}
    for name in [name for name in own if "q_proj" in name or "k_proj" in name]:  # llama.cpp rotates adjacent channels
        own[name] = own[name].unflatten(0, (-1, 2, config["head_dim"] // 2)).transpose(1, 2).flatten(0, 2)
    _write(file, writer, gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]), own)


def _write_vision_model(file, config, weights):
    writer, vision = gguf.GGUFWriter(None, "clip"), config["vision_config"]
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_preproc_image_size(vision["image_size"])  # one tile, to keep the test short
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_use_gelu(True)
    own = {name: each for name, each in weights.items() if "vision_model" in name or "connector" in name}
    _write(file, writer, gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"]), own)


def _write(file, writer, names, weights):
    for name, tensor in weights.items():
        small = tensor.half() if tensor.ndim == 2 and ".embeddings." not in name else tensor.float()
        writer.add_tensor(names.get_name(name, (".weight", ".bias")), small.contiguous().numpy())
    writer.write_header_to_file(file.with_suffix(".part"))
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    file.with_suffix(".part").replace(file)
