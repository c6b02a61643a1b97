"""Logs as JSON lines, or as plain text on a terminal. They carry the request's id, and no key or label text."""

import json
import logging
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str] = ContextVar("request_id", default="")


def start_logging(service: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(service, as_json=not sys.stderr.isatty(), with_causes=level == "debug"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("vasculum").setLevel(level.upper())


class _Formatter(logging.Formatter):
    def __init__(self, service: str, as_json: bool, with_causes: bool) -> None:
        super().__init__()
        self._service, self._as_json, self._with_causes = service, as_json, with_causes

    def format(self, record: logging.LogRecord) -> str:
        failure = self._failure(record.exc_info[1]) if record.exc_info and record.exc_info[1] else ""
        if not self._as_json:
            return f"{self._service}: {record.getMessage()}\n{failure}".strip()
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "request_id": request_id.get(),
            "message": record.getMessage(),
            "exception": failure,
            **getattr(record, "fields", {}),
        }
        return json.dumps({name: value for name, value in line.items() if value != ""})

    def _failure(self, error: BaseException) -> str:
        # An exception's own message may quote a label.
        cause = repr(error) if self._with_causes or isinstance(error, OSError) else type(error).__name__
        return "".join(traceback.format_tb(error.__traceback__)) + cause
