"""Made-up herbarium labels with their true fields, in sixteen languages."""

from vasculum_reader.synthetic.labels import SyntheticLabel, make_label
from vasculum_reader.synthetic.material import Material
from vasculum_reader.synthetic.sheets import make_labels, make_ocr_text

__all__ = ["Material", "SyntheticLabel", "make_label", "make_labels", "make_ocr_text"]
