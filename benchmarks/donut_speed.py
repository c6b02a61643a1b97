"""Donut at donut-base's geometry, with random weights and 96 tokens a sheet: the engine against `generate`.

    python benchmarks/donut_speed.py [--size 1200x1600] [--sheets N]

The baseline is transformers' `generate` in fp32, one sheet at a time. Both start from fitted pictures in memory.
"""

import argparse
import time
from collections.abc import Callable
from unittest import mock

import numpy as np
import torch

from vasculum_reader.engines.donut.network.grammar import Odds, RecordWriter
from vasculum_reader.engines.donut.network.layout import Layout
from vasculum_reader.engines.donut.network.model import Donut, fastest_type, normalise
from vasculum_reader.engines.donut.training.starting import add_tags, new_model, new_tokenizer
from vasculum_reader.engines.fields import ENGINE_TERMS

TOKENS, VOCABULARY = 96, 57_525
choose = RecordWriter.choose


def choose_but_never_end(writer: RecordWriter, odds: Odds) -> int:
    """Random weights may stop at any time. This is the engine's `min_new_tokens`."""
    token = choose(writer, odds)
    writer.finished = False
    return token


def seconds(work: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    work()
    return clock() - start


def main() -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="1200x1600")
    parser.add_argument("--sheets", type=int, default=32 if device.type == "cuda" else 4, help="in the engine's batch")
    parser.add_argument("--cpu-time", action="store_true", help="count CPU seconds, for one thread on a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    width, height = map(int, options.size.split("x"))

    torch.manual_seed(0)
    tokenizer, layout = new_tokenizer([], 0), Layout(width, height)
    add_tags(tokenizer, ENGINE_TERMS)
    model = new_model("base", VOCABULARY).to(device).eval()
    pictures = list(np.random.default_rng(0).integers(0, 256, (options.sheets, height, width, 3), np.uint8))

    def generate(picture: np.ndarray, tokens: int = TOKENS) -> None:
        pixels = normalise(torch.from_numpy(picture[None]).to(device), layout).contiguous()
        written = model.generate(pixels, decoder_start_token_id=0, min_new_tokens=tokens, max_new_tokens=tokens)
        assert len(written[0].tolist()) == tokens + 1

    def warm_up(work: Callable[[list[np.ndarray]], object]) -> None:
        work(pictures if device.type == "cuda" else [pictures[0][:352, :352].copy()])

    warm_up(lambda some: generate(some[0], 4))
    plain = min(seconds(lambda: generate(pictures[0]), clock) for _ in range(5 if device.type == "cuda" else 2))
    rows = {"generate, fp32, one sheet": plain}
    donut = Donut(model.to(fastest_type(device)), tokenizer, layout, TOKENS)
    with mock.patch.object(RecordWriter, "choose", choose_but_never_end):
        warm_up(donut.read)
        rows["engine, one sheet"] = min(seconds(lambda: donut.read(pictures[:1]), clock) for _ in range(2))
        rows[f"engine, {len(pictures)} sheets at once"] = seconds(lambda: donut.read(pictures), clock) / len(pictures)

    print(f"{options.size}, {TOKENS} tokens, {device.type}, {torch.get_num_threads()} threads, engine in {model.dtype}")
    print(f"{'':30}{'s a sheet':>10}{'times':>8}")
    for name, each in rows.items():
        print(f"{name:30}{each:10.3f}{plain / each:8.2f}")


if __name__ == "__main__":
    main()
