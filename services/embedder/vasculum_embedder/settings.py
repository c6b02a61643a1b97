"""The embedder's own settings."""

from pathlib import Path

from vasculum.settings import Settings


class EmbedderSettings(Settings):
    encoder: str = "plant"

    @property
    def encoder_dir(self) -> Path:
        """Model folders that callers may ask for by name."""
        return self.data_dir / "encoders"
