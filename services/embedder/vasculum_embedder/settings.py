"""The embedder's own settings."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from vasculum.settings import Settings


class EmbedderSettings(Settings):
    encoder: str = "plant"
    device: Literal["auto", "cpu", "cuda"] = "auto"

    @property
    def uses_cuda(self) -> bool:
        if self.device != "auto":
            return self.device == "cuda"
        if not (shutil.which("nvidia-smi") and find_spec("torchvision")):  # torch takes seconds to import
            return False
        import torch

        return torch.cuda.is_available()

    @property
    def images_in_flight(self) -> int:
        """A runner that makes batches needs more images at once than there are cores."""
        return max(self.workers, 32) if self.triton_url or self.uses_cuda else self.workers

    @property
    def encoder_dir(self) -> Path:
        """Model folders that callers may ask for by name."""
        return self.data_dir / "encoders"
