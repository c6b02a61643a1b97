"""A batch of pictures in, each one's fields out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor

from . import tags
from .answer import Written
from .decoder import Decoding
from .encoder import encode
from .grammar import Odds, RecordWriter, Span, Tags
from .layout import Layout, read_layout


def load_parts(folder: Path) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    transformers.logging.disable_progress_bar()
    model: Any = transformers.VisionEncoderDecoderModel.from_pretrained(folder, dtype=torch.float32)
    if (model.config.encoder.model_type, model.config.decoder.model_type) != ("donut-swin", "mbart"):
        raise ValueError("its encoder and decoder are not Donut's")
    return model, transformers.AutoTokenizer.from_pretrained(folder)


def fastest_type(device: torch.device) -> torch.dtype:
    """Emulated bf16 is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def normalise(pictures: Tensor, layout: Layout) -> Tensor:
    """From pictures x height x width x RGB bytes."""
    mean, deviation = (torch.tensor(each, device=pictures.device) for each in (layout.mean, layout.deviation))
    return ((pictures / 255 - mean) / deviation).permute(0, 3, 1, 2)


class Donut:
    def __init__(self, model: Any, tokenizer: Any, layout: Layout, max_tokens: int = 768) -> None:
        self._model, self._tokenizer, self._layout = model, tokenizer, layout
        self._max_tokens = min(max_tokens, model.config.decoder.max_position_embeddings)
        added: dict[str, int] = tokenizer.get_added_vocab()
        self.keys = [key for key in tags.keys_among(added) if tags.opening(key) in added]
        prompt = added.get(tags.PROMPT, getattr(model.config, "decoder_start_token_id", None))
        if prompt is None or not self.keys:
            raise ValueError("it has no field tokens; fine-tune it with `vasculum train donut`")
        self._prompt = prompt
        pairs = {key: (added[tags.opening(key)], added[tags.closing(key)]) for key in self.keys}
        self._tags = Tags(tokenizer.eos_token_id, pairs)
        self._is_text = torch.arange(model.decoder.lm_head.out_features) < len(tokenizer)
        self._is_text[[*tokenizer.all_special_ids, *added.values()]] = False
        self._is_text[[token for name, token in added.items() if not name.startswith("<") or name[-2:] == "/>"]] = True

    @classmethod
    def load(cls, folder: Path, device: str | None = None) -> "Donut":
        where = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        model, tokenizer = load_parts(folder)
        return cls(model.to(where, fastest_type(where)).eval(), tokenizer, read_layout(folder))

    @torch.inference_mode()
    def read(self, pictures: Sequence[NDArray[np.uint8]]) -> list[list[Written]]:
        """Each picture has the layout's size."""
        writers = [RecordWriter(self._tags) for _ in pictures]
        self._write(Decoding(self._model.decoder, self._encode(pictures)), writers)
        return [[self._written(span) for span in writer.spans] for writer in writers]

    def _encode(self, pictures: Sequence[NDArray[np.uint8]]) -> Tensor:
        model = self._model
        pixels_at_once = 16_000_000 if model.device.type == "cuda" else 500_000
        at_once = max(1, pixels_at_once // (self._layout.width * self._layout.height))
        groups = torch.from_numpy(np.stack(pictures)).to(model.device).split(at_once)
        encoded = torch.cat([encode(model.encoder, normalise(group, self._layout).to(model.dtype)) for group in groups])
        return model.enc_to_dec_proj(encoded) if hasattr(model, "enc_to_dec_proj") else encoded

    def _write(self, decoding: Decoding, writers: list[RecordWriter]) -> None:
        device, tag_ids = self._model.device, self._tags.ids
        is_text, tag_columns = self._is_text.to(device), torch.tensor(tag_ids, device=device)
        tokens = [self._prompt] * len(writers)
        for _ in range(self._max_tokens):
            odds = decoding.step(torch.tensor(tokens, device=device)).softmax(1, dtype=torch.float32)
            best = torch.where(is_text, odds, -1).max(1, keepdim=True)
            rows = torch.cat([best.indices, best.values, odds[:, tag_columns]], 1).tolist()  # the one wait for a GPU
            tokens = [
                writer.choose(Odds(int(row[0]), row[1], dict(zip(tag_ids, row[2:], strict=True))))
                for writer, row in zip(writers, rows, strict=True)
            ]
            going = [row for row, writer in enumerate(writers) if not writer.finished]
            if not going:
                return
            if len(going) <= 0.75 * len(writers):  # dropping rows copies the memory, so wait until it pays
                decoding.keep(going)
                writers, tokens = [writers[row] for row in going], [tokens[row] for row in going]

    def _written(self, span: Span) -> Written:
        text = tags.plain(self._tokenizer.decode(span.tokens, clean_up_tokenization_spaces=False))
        return Written(span.key, text, span.probability, span.fault)
