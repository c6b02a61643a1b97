"""Asks the database's own full-text index on `specimen_texts`: FTS5 in SQLite, GIN in PostgreSQL."""

from typing import Any

from sqlalchemy import ColumnElement, true
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from vasculum_gateway.catalogue.tables import SpecimenRow


class _Matches(FunctionElement[int]):
    """The keys of the matching specimens. It holds the query in the syntax of each database."""

    inherit_cache = True


def has_tokens(choices: list[list[str]]) -> ColumnElement[bool]:
    """Specimens with a token out of each list. A token is letters, digits and "_"; a final "*" matches any ending."""
    if not choices:
        return true()
    fts5 = " AND ".join(f"({' OR '.join(_quoted(token, '*') for token in choice)})" for choice in choices)
    tsquery = " & ".join(f"({' | '.join(_quoted(token, ':*') for token in choice)})" for choice in choices)
    return SpecimenRow.pk.op("IN", is_comparison=True)(_Matches(fts5, tsquery.replace('"', "'")))


def _quoted(token: str, any_ending: str) -> str:
    return f'"{token[:-1]}"{any_ending}' if token.endswith("*") else f'"{token}"'


@compiles(_Matches, "sqlite")
def _in_sqlite(matches: _Matches, compiler: SQLCompiler, **options: Any) -> str:
    query = compiler.process(matches.clauses.clauses[0], **options)
    return f"(SELECT rowid FROM full_text WHERE full_text MATCH {query})"


@compiles(_Matches, "postgresql")
def _in_postgresql(matches: _Matches, compiler: SQLCompiler, **options: Any) -> str:
    """The expression must stay the one that is indexed."""
    query = compiler.process(matches.clauses.clauses[1], **options)
    tokens = "array_to_tsvector(string_to_array(btrim(left(words, 200000)), ' '))"
    return f"(SELECT specimen_pk FROM specimen_texts WHERE {tokens} @@ CAST({query} AS tsquery))"
