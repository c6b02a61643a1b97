"""Triton when its URL is set, otherwise this process."""

from pathlib import Path

from vasculum.runners import Runner
from vasculum.settings import Settings


def runner_for(model: Path, settings: Settings) -> Runner:
    if settings.triton_url:
        from vasculum.runners.triton import TritonRunner

        return TritonRunner(settings.triton_url, triton_name(model))
    from vasculum.runners.openvino import OpenVinoRunner

    return OpenVinoRunner(model, settings.workers)


def triton_name(model: Path) -> str:
    """The folder's name holds the version, so a service never meets another release's model."""
    return f"{model.parent.name}-{model.stem}"
