"""The imported checklist: an SQLite file that is written once and then only read."""

import sqlite3
import threading
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from vasculum_reader.names.parsing import Name


class Entry(NamedTuple):
    genus: str
    epithet: str
    rank: str
    infra: str
    hybrid: bool
    author: str
    family: str
    accepted: str
    """Canonical accepted name; the entry's own where it is accepted, empty where the list does not say."""
    accepted_author: str

    @property
    def name(self) -> Name:
        return Name(self.genus, self.epithet, self.rank, self.infra, self.author, hybrid=bool(self.hybrid))


def versions(data_dir: Path) -> list[Path]:
    """Oldest first. Each import makes a new file, as Windows cannot replace one that a server has open."""
    return sorted((data_dir / "names").glob("checklist-*.sqlite"))


class Checklist:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._db = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True, check_same_thread=False)
        self._lock = threading.Lock()
        ((genera, epithets, families),) = self._query("SELECT genera, epithets, families FROM words")
        self.genus_list: list[str] = genera.lower().split()
        self.genera = frozenset(self.genus_list)
        self.epithets: frozenset[str] = frozenset(epithets.split())
        self.families: list[str] = families.split()
        self.epithets_of = lru_cache(2048)(self._epithets_of)
        self.genera_with = lru_cache(2048)(self._genera_with)
        self.members = lru_cache(256)(self._members)

    @cached_property
    def renowned(self) -> list[str]:
        """Species with several varieties or forms. They are the ones most often collected."""
        ((listed,),) = self._query("SELECT list FROM renowned")
        return listed.split("|") if listed else []

    def _epithets_of(self, genus: str) -> tuple[str, ...]:
        query = "SELECT DISTINCT epithet FROM names WHERE genus = ? AND epithet != ''"
        return tuple(epithet for (epithet,) in self._query(query, genus.capitalize()))

    def _genera_with(self, epithet: str) -> tuple[str, ...]:
        return tuple(g.lower() for (g,) in self._query("SELECT DISTINCT genus FROM names WHERE epithet = ?", epithet))

    def species(self, genus: str, epithet: str) -> list[Entry]:
        """The species' entries, one for each author, and those of every rank below it."""
        return self._entries("genus = ? AND epithet = ?", genus.capitalize(), epithet)

    def entries(self, name: Name) -> list[Entry]:
        found = [entry for entry in self.species(name.genus, name.epithet) if entry.infra == name.infra]
        return [entry for entry in found if entry.rank == name.rank] or ([] if name.rank else found)

    def family_of(self, genus: str) -> str | None:
        query = "SELECT DISTINCT family FROM (SELECT family FROM names WHERE genus = ? LIMIT 200) WHERE family != ''"
        families = self._query(query, genus)
        return families[0][0] if len(families) == 1 else None

    def completions(self, prefix: str, limit: int) -> list[Entry]:
        genus, _, rest = " ".join(prefix.lower().replace("×", "").split()).partition(" ")
        genus, epithet = genus.capitalize(), rest.partition(" ")[0]
        order = "GROUP BY genus, epithet, rank, infra ORDER BY genus, epithet, rank, infra LIMIT ?"
        if not rest and not prefix.endswith(" "):
            return self._entries(f"genus >= ? AND genus < ? {order}", genus, f"{genus}\uffff", limit)
        condition = (
            "genus = ? AND epithet >= ? AND epithet < ? AND instr(epithet || ' ' || rank || ' ' || infra, ?) = 1"
        )
        return self._entries(f"{condition} {order}", genus, epithet, f"{epithet}\uffff", rest, limit)

    def genus(self, genus: str) -> list[Entry]:
        return self._entries("genus = ?", genus)

    def filed_under(self, accepted: str) -> list[Entry]:
        """The entries whose accepted name is this one, or one of a lower rank within it."""
        # The last test lets SQLite use the partial index.
        return self._entries("accepted >= ? AND accepted < ? AND accepted != ''", accepted, f"{accepted}!")

    def _members(self, families: tuple[str, ...]) -> list[str]:
        """The genera that lie mostly in the family, which may have two names, and its species in other genera."""
        among, both = "family IN (?, ?)", (families[0], families[-1])
        entries = self._entries(among, *both)
        query = f"SELECT 2 * sum({among}) >= sum(family != '') FROM names WHERE genus = ?"
        genera = {each for each in {e.genus for e in entries} if self._query(query, *both, each)[0][0]}
        return sorted(genera | {e.name.species for e in entries if e.epithet and e.genus not in genera})

    def resolve(self, name: Name) -> list[Entry]:
        """The name's entries; of several homonyms, the one by its author where it has one that the list knows."""
        entries = self.entries(name)
        wanted = _letters(name.author)
        return [entry for entry in entries if wanted and _letters(entry.author) == wanted] or entries

    def sample(self, count: int) -> list[Entry]:
        ((rows,),) = self._query("SELECT max(rowid) FROM names")
        return self._entries("rowid % ? = 0", max(1, rows // count))

    def _entries(self, condition: str, *values: str | int) -> list[Entry]:
        return [Entry(*row) for row in self._query(f"SELECT * FROM names WHERE {condition}", *values)]

    def _query(self, query: str, *values: str | int) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall()


def _letters(author: str) -> str:
    return "".join(filter(str.isalpha, author.lower()))


class LatestChecklist:
    """Follows the imports, so that a running server needs no restart."""

    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._lock = threading.Lock()
        self._open: Checklist | None = None

    def get(self) -> Checklist | None:
        with self._lock:
            paths = versions(self._data_dir)
            if not paths:
                self._open = None
            elif self._open is None or self._open.path != paths[-1]:
                self._open = Checklist(paths[-1])
            return self._open
