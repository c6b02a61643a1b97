"""Entry point: finds the commands, and turns expected failures into one line."""

import importlib
import io
import pkgutil
import sys
from contextlib import suppress

from vasculum.errors import VasculumError, faults, is_disk_full
from vasculum_cli import commands
from vasculum_cli.app import app

_FOR_TRAINING = ("torch", "transformers", "matplotlib", "faker")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write redirected output in a legacy code page. A closed pipe must show while a command runs.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    # httpx would import its own command line, which takes longer than httpx.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    try:
        app(prog_name="vasculum")
    except Exception as error:
        if not (cause := _explained(error)):
            raise
        if is_disk_full(error):
            with suppress(OSError):
                sys.stdout.close()  # or Python tries to flush it again as it ends
        sys.exit(f"Error: {cause}")


def _explained(error: Exception) -> str | None:
    from pydantic import ValidationError

    match error:
        case OSError(filename=file, strerror=cause) if file:
            return f"{file}: {cause}."
        case VasculumError() | OSError():
            return str(error)
        case ValidationError() if error.title.endswith("Settings"):
            return faults(error, lambda field: f"VASCULUM_{field.upper()}")
        case ModuleNotFoundError(name=name):
            extra = "train" if name in _FOR_TRAINING or sys.argv[1:2] == ["train"] else "all"
            return (
                f'This needs {name}. Install Vasculum with its [{extra}] extra: pip install ".[{extra}]" in its folder.'
            )
    return None
