"""The model and tokenizer that training starts from: a published Donut, or new ones."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from vasculum.errors import BadInput
from vasculum_reader.engines.donut.checkpoint import find_checkpoint, loading
from vasculum_reader.engines.donut.network import tags
from vasculum_reader.engines.donut.network.model import load_parts
from vasculum_reader.engines.donut.training.recipe import SCRATCH, Geometry, Recipe

_ENCODERS: dict[Geometry, dict[str, Any]] = {
    "base": {"embed_dim": 128, "depths": [2, 2, 14, 2], "num_heads": [4, 8, 16, 32], "window_size": 10},
    "tiny": {"embed_dim": 48, "depths": [1, 1, 1], "num_heads": [2, 3, 6], "window_size": 2, "patch_size": 8}
    | {"mlp_ratio": 2.0, "drop_path_rate": 0.0, "initializer_range": 0.1},
}
_DECODERS: dict[Geometry, dict[str, Any]] = {
    "base": {"d_model": 1024, "decoder_layers": 4, "decoder_attention_heads": 16, "decoder_ffn_dim": 4096},
    "tiny": {"d_model": 192, "decoder_layers": 1, "decoder_attention_heads": 4, "decoder_ffn_dim": 384}
    | {"dropout": 0.0, "init_std": 0.1},
}
_VOCABULARY = {"base": 16_000, "tiny": 2_000}
_SPECIAL = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>"}


def starting_point(recipe: Recipe, terms: Collection[str], values: Sequence[str]) -> tuple[Any, Any]:
    """The tokenizer has the prompt, a pair of tags for each term, and every letter of `values`."""
    torch.manual_seed(recipe.seed)
    if recipe.base == SCRATCH:
        tokenizer = new_tokenizer(values, _VOCABULARY[recipe.geometry])
        add_tags(tokenizer, terms)
        model = new_model(recipe.geometry, len(tokenizer))
    else:
        folder = find_checkpoint(recipe.base)
        with loading(recipe.base):
            model, tokenizer = load_parts(folder)
        add_tags(tokenizer, terms)
        tokenizer.add_tokens(sorted(tags.letter_token(letter) for letter in _unknown_letters(tokenizer, values)))
        model.decoder.resize_token_embeddings(len(tokenizer))
    _check_size(model.config.encoder, recipe)
    model.config.encoder.image_size = [recipe.height, recipe.width]
    for config in (model.config, model.generation_config):
        config.pad_token_id, config.eos_token_id = tokenizer.pad_token_id, tokenizer.eos_token_id
        config.decoder_start_token_id = tokenizer.convert_tokens_to_ids(tags.PROMPT)
    return model, tokenizer


def new_model(geometry: Geometry, vocabulary: int) -> Any:
    encoder = transformers.DonutSwinConfig(**_ENCODERS[geometry])
    decoder = transformers.MBartConfig(
        vocab_size=vocabulary, max_position_embeddings=1536, scale_embedding=True, **_DECODERS[geometry]
    )
    config = transformers.VisionEncoderDecoderConfig.from_encoder_decoder_configs(encoder, decoder)
    model: Any = transformers.VisionEncoderDecoderModel(config)
    patches = model.encoder.embeddings.patch_embeddings.projection
    with torch.no_grad():  # blind at first to the paper's colour, which would drown the ink
        patches.weight[:] = 0.1 * torch.randn_like(patches.weight[:, :1])
        patches.weight -= patches.weight.mean((1, 2, 3), keepdim=True)
        patches.bias.normal_(0, 0.1)
    return model


def new_tokenizer(values: Sequence[str], size: int) -> Any:
    """Byte pairs, so no letter is unknown. Digits stay single: a number is read, not remembered."""
    pairs = Tokenizer(models.BPE())
    pairs.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Digits(individual_digits=True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
    )
    pairs.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=5,
        special_tokens=list(_SPECIAL.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    pairs.train_from_iterator(values, trainer)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=pairs, **_SPECIAL)


def add_tags(tokenizer: Any, keys: Collection[str]) -> None:
    pairs = (tag(key) for key in sorted(keys) for tag in (tags.opening, tags.closing))
    tokenizer.add_tokens([tags.PROMPT, *pairs], special_tokens=True)


def value_tokens(tokenizer: Any, value: str) -> list[int]:
    text = tags.without_tags(value)
    encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    tokens: list[int] = []
    for token, (start, end) in zip(encoded["input_ids"], encoded["offset_mapping"], strict=True):
        unknown = token == tokenizer.unk_token_id
        tokens += tokenizer.convert_tokens_to_ids([*map(tags.letter_token, text[start:end])]) if unknown else [token]
    return tokens


def _unknown_letters(tokenizer: Any, values: Sequence[str]) -> set[str]:
    letters: set[str] = set()
    for text in map(tags.without_tags, set(values)):
        encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        for token, (start, end) in zip(encoded["input_ids"], encoded["offset_mapping"], strict=True):
            letters.update(text[start:end] if token == tokenizer.unk_token_id else "")
    return letters


def _check_size(encoder: Any, recipe: Recipe) -> None:
    stride = encoder.patch_size * 2 ** (len(encoder.depths) - 1)
    if math.ceil(min(recipe.width, recipe.height) / stride) < encoder.window_size:
        raise BadInput(f"This model needs a --size of at least {stride * encoder.window_size} pixels each way.")
