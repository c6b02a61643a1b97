"""Settings that every part shares. Each service adds its own in a subclass."""

import os
from pathlib import Path

import platformdirs
from pydantic import Field, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VASCULUM_", env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("vasculum", appauthor=False))
    cluster_token: SecretStr | None = None
    max_upload_bytes: PositiveInt = 2**30
    max_pixels: PositiveInt = 400_000_000
    workers: PositiveInt = Field(default_factory=lambda: min(usable_cores(), 8))
    max_requests: PositiveInt = 64
    triton_url: str | None = None

    @property
    def model_dir(self) -> Path:
        """Models converted or compiled for this machine. Safe to delete."""
        return self.data_dir / "models"
