"""Settings that every part shares. Each service adds its own in a subclass."""

import os
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from vasculum.errors import BadInput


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
    replicas: PositiveInt = 1
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    triton_url: str | None = None

    def require_for_replicas(self, **shared_stores: object) -> None:
        """Each replica would otherwise keep a store of its own, and answer with a part of the truth."""
        missing = [f"VASCULUM_{name.upper()}" for name, value in shared_stores.items() if not value]
        if self.replicas > 1 and missing:
            raise BadInput(f"{self.replicas} replicas cannot share an embedded store. Set {' and '.join(missing)}.")

    @property
    def model_dir(self) -> Path:
        """Models converted or compiled for this machine. Safe to delete."""
        return self.data_dir / "models"
