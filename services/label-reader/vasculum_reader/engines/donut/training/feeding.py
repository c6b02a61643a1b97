"""Examples as tensors, the loss on them, and the score on those held out."""

import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from vasculum.images import Pixels
from vasculum_reader.engines.donut.canvas import fit
from vasculum_reader.engines.donut.network import tags
from vasculum_reader.engines.donut.network.layout import Layout
from vasculum_reader.engines.donut.network.model import Donut, normalise
from vasculum_reader.engines.donut.training.examples import Example
from vasculum_reader.engines.donut.training.rendering import Typeface, render_label
from vasculum_reader.engines.donut.training.screening import Target
from vasculum_reader.engines.donut.training.starting import value_tokens
from vasculum_reader.engines.fields import ENGINE_TERMS
from vasculum_reader.evaluation.ted import ted_accuracy

UNTAUGHT = -100


@dataclass(frozen=True)
class Feed:
    examples: Sequence[Example]
    folder: Path
    typefaces: Sequence[Typeface]
    tokenizer: Any
    layout: Layout

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor, Tensor]:
        picture = self.picture(index, random.Random(random.getrandbits(64)))
        given, wanted = token_rows(self.examples[index].target, self.tokenizer)
        return torch.tensor(picture), torch.tensor(given), torch.tensor(wanted)

    def picture(self, index: int, chance: random.Random) -> Pixels:
        example = self.examples[index]
        if not example.file:
            return fit(render_label(example.text, self.typefaces, chance), self.layout)
        with Image.open(self.folder / example.file) as picture:
            return fit(np.asarray(picture), self.layout)

    def loss(self, model: Any, batch: Sequence[Tensor]) -> Tensor:
        pictures, given, wanted = batch
        logits = model(normalise(pictures, self.layout), decoder_input_ids=given, use_cache=False).logits
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), wanted.flatten(), ignore_index=UNTAUGHT)

    def score(self, model: Any, batch_size: int) -> float:
        """Mean TED accuracy, decoding as the engine does."""
        longest = max(len(token_rows(example.target, self.tokenizer)[0]) for example in self.examples)
        donut, scores = Donut(model, self.tokenizer, self.layout, 2 * longest), []
        for start in range(0, len(self), batch_size):
            indexes = range(len(self))[start : start + batch_size]
            answers = donut.read([self.picture(index, random.Random(index)) for index in indexes])
            for answer, target in zip(answers, (self.examples[index].target for index in indexes), strict=True):
                found = {each.key: each.text for each in answer if not each.fault and each.key not in target.unknown}
                scores.append(ted_accuracy(found, target.fields))
        return statistics.fmean(scores)


def token_rows(target: Target, tokenizer: Any) -> tuple[list[int], list[int]]:
    """What the decoder is given, and what it should answer at each place."""
    tokens, untaught = [tokenizer.convert_tokens_to_ids(tags.PROMPT)], set()
    for term in ENGINE_TERMS:
        if term in target.fields:
            opening, closing = tokenizer.convert_tokens_to_ids([tags.opening(term), tags.closing(term)])
            tokens += [opening, *value_tokens(tokenizer, target.fields[term]), closing]
        elif term in target.unknown:
            untaught.add(len(tokens))
    wanted = [UNTAUGHT if place in untaught else token for place, token in enumerate([*tokens, tokenizer.eos_token_id])]
    return tokens, wanted[1:]


def collate(items: list[tuple[Tensor, Tensor, Tensor]]) -> tuple[Tensor, Tensor, Tensor]:
    pictures, given, wanted = map(list, zip(*items, strict=True))
    return torch.stack(pictures), pad_sequence(given, True), pad_sequence(wanted, True, UNTAUGHT)
