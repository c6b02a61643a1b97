"""Builds the checklist from WCVP, World Flora Online or any Darwin Core taxon table."""

import re
import shutil
import sqlite3
import tempfile
import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path, PurePosixPath

import httpx

from vasculum.errors import BadInput
from vasculum.packed import unpacking
from vasculum.tables import plain_header, read_table
from vasculum.text import fold
from vasculum_reader.names.checklist import versions
from vasculum_reader.names.parsing import parse_name

_LARGEST_TABLE = 8 * 2**30
_COLUMNS = {
    "name": ("scientificname", "taxonname", "canonicalname", "fullname", "name", "taxon", "species"),
    "author": ("scientificnameauthorship", "taxonauthors", "authorship", "authors", "author"),
    "family": ("family",),
    "rank": ("taxonrank", "rank"),
    "status": ("taxonomicstatus", "taxonstatus", "status"),
    "id": ("taxonid", "plantnameid", "id"),
    "accepted_id": ("acceptednameusageid", "acceptedplantnameid"),
    "accepted": ("acceptednameusage", "acceptedname", "acceptedscientificname"),
}
_ABOVE_GENUS = re.compile(
    r"(sub|super|infra)?(kingdom|phylum|division|class|order|family|tribe|section|series)|subgenus"
)
_SCHEMA = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    CREATE TABLE names (genus, epithet, rank, infra, hybrid, author, family, accepted, accepted_author);
    CREATE TEMP TABLE source (genus, epithet, rank, infra, hybrid, author, family, accepted, accepted_author,
                              canonical, id, accepted_id);
"""
_LINK_SYNONYMS = """
    CREATE INDEX temp.by_id ON source (id) WHERE id IS NOT NULL;
    INSERT INTO names
    SELECT s.genus, s.epithet, s.rank, s.infra, s.hybrid, s.author, coalesce(nullif(s.family, ''), a.family, ''),
           coalesce(a.canonical, s.accepted), coalesce(a.author, s.accepted_author)
    FROM source s LEFT JOIN source a ON a.id = s.accepted_id WHERE s.genus != '';
    DROP INDEX by_id;
    DELETE FROM source;
"""
_INDEX = """
    CREATE INDEX by_genus ON names (genus, epithet);
    CREATE INDEX by_epithet ON names (epithet, genus);
    CREATE INDEX by_accepted ON names (accepted) WHERE accepted != '';
    CREATE TABLE words (genera, epithets, families);
    CREATE TABLE renowned AS SELECT group_concat(species, '|') AS list FROM (
        SELECT lower(genus) || ' ' || epithet AS species FROM names WHERE epithet != ''
        GROUP BY genus, epithet HAVING count(*) > 2
    );
"""


def import_names(sources: Sequence[str], data_dir: Path) -> int:
    """Makes one checklist of the files or URLs and returns its size. The last one stays in use until this is whole."""
    folder = data_dir / "names"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch, "draft")
        families: set[str] = set()
        with closing(sqlite3.connect(draft)) as db:
            db.executescript(_SCHEMA)
            for source in sources:
                rows = _rows(_table_file(source, Path(scratch)), families)
                if not db.executemany(f"INSERT INTO source VALUES ({', '.join('?' * 12)})", rows).rowcount:
                    raise BadInput(f"{source} holds no plant names.")
                db.executescript(_LINK_SYNONYMS)
            db.executescript(_INDEX)
            lists = [[word for (word,) in db.execute(f"SELECT DISTINCT {c} FROM names")] for c in ("genus", "epithet")]
            db.execute("INSERT INTO words VALUES (?, ?, ?)", [" ".join(each) for each in (*lists, sorted(families))])
            db.commit()
            count: int = db.execute("SELECT count(*) FROM names").fetchone()[0]
        earlier = versions(data_dir)
        draft.rename(folder / f"checklist-{time.time_ns():020}.sqlite")
    for path in earlier:
        with suppress(PermissionError):  # open in a server on Windows: the next import removes it
            path.unlink()
    return count


def _table_file(source: str, scratch: Path) -> Path:
    path = _download(source, scratch) if re.match("https?://", source) else Path(source)
    if not path.is_file():
        raise BadInput(f"{source} is not a file.")
    if path.suffix.lower() == ".xlsx" or not zipfile.is_zipfile(path):
        return path
    with unpacking(source), zipfile.ZipFile(path) as archive:
        tables = [each for each in archive.infolist() if re.search(r"(?i)\.(csv|tsv|txt)$", each.filename)]
        named = [
            each for each in tables if re.search(r"(?i)(taxon|taxa|classification|[_/]names|^names)\.", each.filename)
        ]
        if not tables:
            raise BadInput(f"{source} holds no CSV, TSV or TXT table.")
        member = max(named or tables, key=lambda each: each.file_size)
        if member.file_size > _LARGEST_TABLE:
            raise BadInput(f"{member.filename} is larger than {_LARGEST_TABLE >> 30} GB.")
        table = scratch / "taxa.csv"
        with archive.open(member) as packed, table.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    return table


def _download(url: str, scratch: Path) -> Path:
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=60) as reply:
            reply.raise_for_status()
            path = scratch / f"download{PurePosixPath(httpx.URL(url).path).suffix}"
            with path.open("wb") as file:
                file.writelines(reply.iter_bytes())
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise BadInput(
            f"Could not download {url}: {str(error).splitlines()[0] if str(error) else 'no reply'}"
        ) from error
    return path


def _rows(path: Path, families: set[str]) -> Iterator[tuple[object, ...]]:
    rows = read_table(path)
    first = next(rows, {})
    headers = {plain_header(header): header for header in first}
    columns = [next((headers[each] for each in spellings if each in headers), "") for spellings in _COLUMNS.values()]
    genus_column = headers.get("genus", "")
    epithet_column = headers.get("specificepithet") or headers.get("species", "")
    if first and not columns[0] and not (genus_column and epithet_column):
        raise BadInput(f"{path.name} has no scientificName or taxon_name column. It has: {', '.join(first)[:300]}.")
    for row in chain([first], rows):
        text, author, family, rank, status, own_id, accepted_id, accepted = (row.get(column, "") for column in columns)
        if not text[:1].isupper() and genus_column and not text.startswith("×"):
            text = f"{row[genus_column]} {row.get(epithet_column, '')}"
        family, rank, status = family.capitalize(), rank.lower(), status.lower()
        families.add(text if rank == "family" else family)
        name = None if _ABOVE_GENUS.fullmatch(rank) else parse_name(text)
        if name is None or name.qualifier or name.parents:
            continue
        author = author or name.author
        if "misapplied" in status:  # a mistake in some flora, not a name of the taxon
            continue
        current = (name.canonical, author) if status in ("accepted", "valid") else ("", "")
        if accepted and (other := parse_name(accepted)):
            current = (other.canonical, other.author)
        parts = (fold(name.genus).capitalize(), fold(name.epithet), name.rank, fold(name.infra), name.hybrid)
        yield (*parts, author, family, *current, name.canonical if own_id else "", own_id or None, accepted_id or None)
