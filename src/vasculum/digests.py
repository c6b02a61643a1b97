"""The hash by which images and model files are known."""

import hashlib
from pathlib import Path


def file_digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
