"""Entry point: finds the commands, and turns expected failures into one line."""

import importlib
import io
import pkgutil
import sys

from vasculum.errors import VasculumError
from vasculum_cli import commands
from vasculum_cli.app import app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would write redirected output in a legacy code page
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    try:
        app(prog_name="vasculum")
    except (VasculumError, OSError) as error:
        sys.exit(f"Error: {error}")
    except ValueError as error:
        from pydantic import ValidationError

        if not isinstance(error, ValidationError) or not error.title.endswith("Settings"):
            raise
        sys.exit("\n".join(f"Error: VASCULUM_{str(*e['loc'][:1]).upper()}: {e['msg']}" for e in error.errors()))
    except ModuleNotFoundError as error:
        extra = "train" if error.name in ("torch", "transformers", "matplotlib") else "all"
        sys.exit(f"Error: this command needs {error.name}. Install Vasculum again with its [{extra}] extra.")
