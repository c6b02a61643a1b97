"""Reads the catalogue as it was at one moment, while writers go on."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import select, text
from sqlalchemy.orm import Session

from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.catalogue.tables import CollectionRow, now


@contextmanager
def snapshot(catalogue: Catalogue) -> Iterator[tuple[Session, datetime]]:
    """Every write up to the time given is seen, and none after it."""
    begin = "BEGIN" if catalogue.is_embedded else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
    with catalogue.reading() as session:
        with catalogue.writing():
            session.execute(text(begin))
            session.execute(select(CollectionRow.name).limit(1)).all()
            moment = now()
        yield session, moment
