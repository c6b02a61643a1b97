"""A reading for each transcribed sheet, or the reason that there is none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

from vasculum.errors import BadInput, NotFound, Unavailable, VasculumError
from vasculum.parallel import in_order
from vasculum.reading import Reading
from vasculum_reader.engines.fields import READ_WITHOUT
from vasculum_reader.engines.settings import EngineSettings
from vasculum_reader.evaluation.truth import Transcribed, json_lines, transcribed_row

Outcomes: TypeAlias = Iterator[tuple[Transcribed, Reading | Exception]]


def fresh(sheets: Sequence[Transcribed], settings: EngineSettings) -> Outcomes:
    from vasculum_reader.reader import Reader

    reader = Reader(settings)

    def read(sheet: Transcribed) -> Reading | Exception:
        try:
            if sheet.image:
                return _by_every_engine(reader.read(sheet.image()))
            if settings.engine not in ("merged", "ocr"):
                raise NotFound(f"It has no image, and the {settings.engine} engine reads nothing else.")
            return reader.parse(sheet.text)
        except (VasculumError, OSError) as error:
            return error

    return ((sheet, outcome.result()) for sheet, outcome in in_order(read, sheets, settings.workers))


def _by_every_engine(reading: Reading) -> Reading:
    """Or else the default engine's scores would pass for those of a model that never answered."""
    for warning in reading.warnings:
        if warning.endswith(READ_WITHOUT):
            raise Unavailable(warning.removesuffix(f", {READ_WITHOUT}") + ".")
    return reading


def stored(sheets: Sequence[Transcribed], file: Path) -> Outcomes:
    """Lines as `vasculum read` writes them, or in any form that truth may have. They are matched by file name."""
    by_name: dict[str, list[Reading]] = defaultdict(list)
    for row in (transcribed_row(line, "") for line in json_lines(file)):
        for name in _endings(row.name):
            by_name[name].append(Reading(record={**row.record}, text=row.text))
    for sheet in sheets:
        found = next((by_name[name] for name in _endings(sheet.name) if name in by_name), [])
        yield sheet, found[0] if len(found) == 1 else BadInput(f"{file.name} has {len(found)} readings of that name.")


def _endings(name: str) -> list[str]:
    """`a/b.jpg`, `b.jpg` and `b`: the most exact first."""
    path = PureWindowsPath(name.casefold())
    bare = [path.stem] if path.suffix[1:2].isalpha() else []
    return [*("/".join(path.parts[start:]) for start in range(len(path.parts))), *bare]
