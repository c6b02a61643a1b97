"""The engine's own encoder and decoder against transformers', and the grammar that bounds them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from vasculum.runners.batching import Batcher
from vasculum_reader.engines.donut.canvas import fit
from vasculum_reader.engines.donut.network import tags
from vasculum_reader.engines.donut.network.decoder import Decoding
from vasculum_reader.engines.donut.network.encoder import encode
from vasculum_reader.engines.donut.network.grammar import Odds, RecordWriter, Tags, ends_in_loop
from vasculum_reader.engines.donut.network.layout import Layout
from vasculum_reader.engines.donut.network.model import normalise
from vasculum_reader.engines.donut.training.starting import new_model

TAGS = Tags(0, {"locality": (1, 2), "year": (3, 4)})


@pytest.mark.parametrize("height, width", [(160, 200), (131, 97), (80, 300)])
@torch.inference_mode()
def test_encoder_equals_transformers_with_shifted_and_padded_windows(height, width):
    torch.manual_seed(0)
    config = transformers.DonutSwinConfig(embed_dim=16, depths=[2, 2, 2], num_heads=[2, 2, 4], window_size=5)
    swin = transformers.DonutSwinModel(config).eval()
    for weights in swin.parameters():
        weights.normal_(0, 0.2)
    pixels = torch.randn(2, 3, height, width)
    torch.testing.assert_close(encode(swin, pixels), swin(pixels).last_hidden_state, atol=1e-4, rtol=1e-4)


@torch.inference_mode()
def test_cached_decoding_equals_transformers_while_rows_leave():
    torch.manual_seed(0)
    decoder, encoded, tokens = new_model("tiny", 50).eval().decoder, torch.randn(3, 7, 192), torch.randint(50, (3, 140))
    expected = decoder(tokens, encoder_hidden_states=encoded).logits
    decoding, rows = Decoding(decoder, encoded), [0, 1, 2]
    for place in range(140):
        if place == 60:
            decoding.keep(rows := [0, 2])
        torch.testing.assert_close(decoding.step(tokens[rows, place]), expected[rows, place], atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("height, width, align", [(600, 400, False), (200, 500, False), (40, 80, True)])
def test_pictures_are_fitted_as_by_the_donut_processor(height, width, align):
    picture = np.dstack(np.broadcast_arrays(np.linspace(0, 255, width), np.linspace(0, 255, height)[:, None], 200))
    picture, layout = picture.astype(np.uint8), Layout(120, 160, align_long_axis=align)
    processor = transformers.DonutImageProcessorPil(size=[120, 160], do_align_long_axis=align)
    ours = normalise(torch.tensor(fit(picture, layout))[None], layout)
    assert (ours - processor(picture, return_tensors="pt").pixel_values).abs().mean() < 0.02


@given(st.lists(st.tuples(st.integers(5, 9), st.lists(st.floats(0, 1), min_size=6, max_size=6)), max_size=60))
def test_any_wishes_give_a_well_formed_record(steps):
    writer = RecordWriter(TAGS)
    written = [writer.choose(Odds(token, odds[5], dict(enumerate(odds[:5])))) for token, odds in steps]
    expected = []
    for span in writer.spans:
        opening, closing = TAGS.pairs[span.key]
        expected += [opening, *span.tokens] + [closing] * (span.fault != "length")
        assert all(token >= 5 for token in span.tokens)
    assert written == expected + [0] * (len(written) - len(expected))
    assert len({span.key for span in writer.spans}) == len(writer.spans)


def test_a_loop_closes_the_field_and_a_forced_tag_shows_in_the_probability():
    writer, quiet = RecordWriter(TAGS), dict.fromkeys(range(5), 0.0)
    writer.choose(Odds(7, 0.0, quiet | {1: 1.0}))
    assert [writer.choose(Odds(5 + n % 3, 1.0, quiet)) for n in range(17)][-1] == 2
    for odds in (Odds(7, 0.0, quiet | {3: 0.99}), Odds(7, 0.95, quiet), Odds(7, 0.1, quiet | {0: 0.7, 4: 0.2})):
        writer.choose(odds)
    assert [(span.key, span.fault) for span in writer.spans] == [("locality", "loop"), ("year", None)]
    assert writer.spans[1].probability == 0.2
    assert not ends_in_loop([ord(letter) for letter in "NY000000000"])


def test_decoded_text_is_unescaped():
    assert tags.plain(r" Sim\u00e1k <sep/> <u0031/>9  km ") == "Simák | 19 km"
    assert tags.plain(r"\ud800 <ud800/> <u0d800/> <uffffff/>").encode()
    assert tags.plain(tags.letter_token("\U0001d504")) == "\U0001d504"


def test_callers_that_arrive_during_a_batch_share_the_next():
    batches, started, release = [], threading.Event(), threading.Event()

    def work(items):
        batches.append(list(items))
        started.set()
        release.wait()
        return [10 // item for item in items]

    batcher = Batcher("test", work, 4)
    with ThreadPoolExecutor(6) as pool:
        first = pool.submit(batcher.run, [0])
        started.wait()
        later = [pool.submit(batcher.run, [item]) for item in (1, 2, 3, 5, 10)]
        while len(batcher._waiting) < 5:
            release.wait(0.01)
        release.set()
        assert [each.result() for each in later] == [[10], [5], [3], [2], [1]]
    assert isinstance(first.exception(), ZeroDivisionError)
    assert [len(batch) for batch in batches] == [1, 4, 1]
