"""How likely a finding is to be right: a logistic model over its signals, learned on held-out herbaria."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

from vasculum_reader.text.findings import Finding


def inputs(finding: Finding) -> dict[str, float]:
    """Each signal counts once for all fields, and once more for this field's departure from the rest."""
    signals = {"bias": 1.0, **finding.signals}
    return {f"{scope}{name}": float(value) for name, value in signals.items() for scope in ("", f"{finding.field}.")}


class Calibrator:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = weights

    @classmethod
    def load(cls, path: Path) -> "Calibrator":
        return cls(json.loads(path.read_text(encoding="utf-8")))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.weights, indent=0, sort_keys=True) + "\n", encoding="utf-8")

    def confidence(self, finding: Finding) -> float:
        if not finding.field:
            return finding.ceiling
        odds = sum(self.weights.get(name, 0) * value for name, value in inputs(finding).items())
        return min(finding.ceiling, 0.5 + 0.5 * math.tanh(odds / 2))
