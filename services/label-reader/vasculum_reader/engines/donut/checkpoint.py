"""Finds a checkpoint's folder, and names the cause when it cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vasculum.errors import BadInput, NotFound

FILES = ["*.json", "*.model", "*.safetensors", "pytorch_model.bin"]


def find_checkpoint(name: str) -> Path:
    """A folder, or else a model on the Hugging Face Hub, which is downloaded once."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    if len(folder.parts) != 2 or folder.is_absolute() or folder.parent.is_dir() or name.startswith("."):
        raise NotFound(f"The Donut checkpoint {name} is not a folder.")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=FILES))
    except (OSError, ValueError) as error:
        raise NotFound(
            f"The Donut checkpoint {name} is not a folder, and the Hugging Face Hub did not supply it "
            f"({type(error).__name__}). Download it elsewhere and name its folder."
        ) from error


@contextmanager
def loading(name: object) -> Iterator[None]:
    from safetensors import SafetensorError

    try:
        yield
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise BadInput(f"{name} is not a usable Donut checkpoint: {error}") from error
