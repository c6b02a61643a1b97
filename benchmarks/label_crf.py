"""The tagger's network beside a linear-chain CRF: the same synthetic sheets, features and code after the tags.

    python benchmarks/label_crf.py DATA/labels --records DATA/occurrences --scorer score_labels.py --cache DIR

Neither sees a real sheet, and no value is left out for low confidence. The CRF tags tokens only, so it borrows the
network's division into labels.
"""

import random
import tempfile
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pycrfsuite
from label_accuracy import arguments, load_sets, print_scores

from vasculum.settings import Settings
from vasculum_reader.text.assembly import assemble
from vasculum_reader.text.features import Features
from vasculum_reader.text.tagger import Tagger, Tagging
from vasculum_reader.text.tags import Tag
from vasculum_reader.training.calibration import analysis_of
from vasculum_reader.training.examples import synthetic_examples
from vasculum_reader.training.network import Network, fit
from vasculum_reader.training.recipe import Trainer

SHEETS = 8000


def attributes(features: Features) -> list[list[str]]:
    """Each token's spellings and flags, the words and flags around it, and the first words of its row and the last."""
    spellings = [[str(each) for each in token if each] for token in features.spellings.tolist()]
    flags = [[f"f{flag}" for flag in np.flatnonzero(token)] for token in features.flags]
    rows = np.searchsorted(features.row_starts, np.arange(len(flags)), "right") - 1
    items = []
    for n, row in enumerate(rows):
        item = spellings[n] + flags[n]
        for step in (-2, -1, 1, 2):
            if 0 <= n + step < len(flags):
                near = spellings[n + step][:3] + (flags[n + step] if abs(step) == 1 else [])
                item += [f"{step}/{each}" for each in near]
        item += [f"row{back}/{spellings[features.row_starts[row - back]][:3][-1]}" for back in (0, 1) if row >= back]
        items.append(item)
    return items


class CrfTagger(Tagger):
    def __init__(self, network: Network, model: Path) -> None:
        super().__init__(network.packed())
        self._crf = pycrfsuite.Tagger()
        self._crf.open(str(model))

    def tag(self, features: Features) -> Tagging:
        self._crf.set(attributes(features))
        marginals = [[self._crf.marginal(tag.name, n) for tag in Tag] for n in range(len(features.flags))]
        return replace(super().tag(features), tags=np.array(marginals, np.float32))


def main() -> None:
    given = arguments(__doc__)
    sets = load_sets(given.labels, given.cache)
    trainer = Trainer.with_records([given.records], Settings())
    examples = list(islice(synthetic_examples(trainer.material, trainer.checklist, random.Random(0)), SHEETS))
    network = Network()
    fit(network, examples, SHEETS, 3e-3, lambda _: None)
    crf = pycrfsuite.Trainer("l2sgd", {"c2": 1.0, "max_iterations": 6, "calibration.samples": 200}, verbose=False)
    for example in examples:
        crf.append(attributes(example.features), [Tag(bits.bit_length() - 1).name for bits in example.allowed.tolist()])
    with tempfile.TemporaryDirectory() as folder:
        crf.train(str(Path(folder, "crf")))
        taggers = {"network": Tagger(network.packed()), "CRF": CrfTagger(network, Path(folder, "crf"))}
        runs = {
            name: {
                sheet.name: assemble(analysis_of(sheet, tagger, trainer.checklist), lambda _: 0.5).model_dump()
                for sheet in chain(*sets.values())
            }
            for name, tagger in taggers.items()
        }
    print_scores(given.scorer, list(sets), runs)


if __name__ == "__main__":
    main()
