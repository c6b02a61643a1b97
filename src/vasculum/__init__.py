"""Vasculum: herbarium sheets in, Darwin Core records and similar sheets out."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vasculum.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> Any:
    # Imported on first use: every command imports this package, and few need httpx and pydantic.
    if name == "Client":
        from vasculum.client import Client

        return Client
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
