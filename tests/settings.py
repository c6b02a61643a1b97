import importlib

from vasculum.settings import Settings
from vasculum_cli.services import PACKAGES


def variables_read():
    """Every VASCULUM_* variable of the four services and the client."""
    for package in PACKAGES.values():
        importlib.import_module(f"{package}.app").create_app()
    kinds, names = [Settings], {"url", "key"}
    for kind in kinds:
        kinds += kind.__subclasses__()
        names |= set(kind.model_fields)
    return {f"VASCULUM_{name.upper()}" for name in names}
