"""Settings that every part shares. Each service adds its own in a subclass."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from vasculum.errors import BadInput
from vasculum.local import default_data_dir


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VASCULUM_", env_ignore_empty=True)

    data_dir: Path = Field(default_factory=default_data_dir)
    cluster_token: SecretStr | None = None
    max_upload_bytes: PositiveInt = 2**30
    max_pixels: PositiveInt = 400_000_000
    workers: PositiveInt = Field(default_factory=lambda: min(usable_cores(), 8))
    max_requests: PositiveInt = 64
    shared_disk: bool = False
    replicas: PositiveInt = 1
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    triton_url: str | None = None

    def require_for_replicas(self, **shared_stores: object) -> None:
        """Each replica would otherwise keep a store of its own, and answer with a part of the truth."""
        missing = [f"VASCULUM_{name.upper()}" for name, value in shared_stores.items() if not value]
        if self.replicas > 1 and missing:
            raise BadInput(f"{self.replicas} replicas cannot share an embedded store. Set {' and '.join(missing)}.")

    def make_data_dir(self) -> Path:
        """Closed to other users whichever command comes first, since the catalogue will lie in it."""
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.data_dir

    @property
    def model_dir(self) -> Path:
        """Models converted or compiled for this machine. Safe to delete."""
        return self.make_data_dir() / "models"
