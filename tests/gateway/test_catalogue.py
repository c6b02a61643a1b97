"""The catalogue's format and its full-text index, on both databases."""

import random

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.cluster.servers import postgres
from vasculum.api.review import SpecimenFilter
from vasculum.text import plain_words
from vasculum_gateway import specimens
from vasculum_gateway.app import create_app
from vasculum_gateway.catalogue.database import Catalogue, database_url, migrate
from vasculum_gateway.catalogue.tables import CollectionRow, Row, SpecimenRow, now
from vasculum_gateway.keys import Caller
from vasculum_gateway.review.selection import matching
from vasculum_gateway.settings import GatewaySettings


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.cluster)])
def settings(request, tmp_path):
    if request.param == "sqlite":
        yield GatewaySettings(data_dir=tmp_path)
        return
    with postgres(tmp_path) as server:
        yield GatewaySettings(data_dir=tmp_path, database_url=server.settings["VASCULUM_DATABASE_URL"])


def found(catalogue, role="write", **filters):
    with catalogue.reading() as session:
        wanted = matching(session, "c", SpecimenFilter(**filters), Caller.model_construct(role=role))
        return set(session.scalars(sa.select(SpecimenRow.id).where(*wanted)))


def test_the_migrations_give_the_tables_that_the_code_uses(settings):
    create_app()  # imports every table
    modelled = {"include_name": lambda name, *_: not str(name).startswith("full_text")}
    with Catalogue(settings).engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=modelled), Row.metadata) == []


def test_a_catalogue_of_the_first_format_opens_whole_and_keeps_its_secrets(settings):
    record = {"scientificName": "Carex nigra", "recordedBy": "A. Berg 4711", "eventDate": "1934", "countryCode": "NO"}
    record |= {"locality": "Tromsø", "verbatimLabel": "Flora arctica"}
    reading = {"record": record, "text": "Flora arctica", "confidence": {"verbatimLabel": 0.5, "locality": 0.75}}
    layers = {"record": record, "reading": reading, "corrected": {}, "supplied": {}, "supplied_extras": {}}
    shared = {"collection": "c", "revision": 3, "created_at": now(), "updated_at": now(), "occurrence_id": "urn"}
    shared |= layers | {"doubt": 0.75, "supplied_identifications": []}
    with sa.create_engine(database_url(settings, "catalogue.sqlite")).begin() as connection:
        migrate(connection, "0001")
        (first := sa.MetaData()).reflect(connection)
        collection = {"name": "c", "settings": {}, "protected_names": [], "created_at": now()}
        connection.execute(first.tables["collections"].insert(), collection)
        for pk, (name, protected) in enumerate({"open": False, "rare": True}.items(), 1):
            row = shared | {"pk": pk, "id": name, "flagged": protected, "protected": protected}
            connection.execute(first.tables["specimens"].insert(), row)
            connection.execute(first.tables["specimen_texts"].insert(), {"specimen_pk": pk, "words": " tromso"})
    catalogue = Catalogue(settings)
    for filters in ({"q": "troms arctic"}, {"q": "4711"}):
        assert found(catalogue, **filters) == {"open", "rare"}
        assert found(catalogue, "read", **filters) == {"open"}
    assert found(catalogue, "read", q="carex", country="Norway", collector="berg") == {"open", "rare"}
    assert found(catalogue, country="Sweden") == found(catalogue, q="country") == set()
    with catalogue.reading() as session:
        row = specimens.get(session, "c", "rare")
        assert ({name: getattr(row, name) for name in layers}, row.revision, row.doubt) == (layers, 3, 0.25)


def test_a_remark_in_a_names_column_is_stored_whole(settings):
    remark = random.Random(0).randbytes(5000).hex()
    with Catalogue(settings).writing() as session:
        session.add(CollectionRow(name="c", settings={}))
        row = specimens.new("c", "shifted")
        row.supplied = {"genus": remark, "specificEpithet": remark}
        specimens.save(session, row, ())
        assert specimens.get(session, "c", "shifted").record["genus"] == remark


def test_a_country_is_found_by_its_code_and_by_its_usual_name(settings):
    with (catalogue := Catalogue(settings)).writing() as session:
        session.add(CollectionRow(name="c", settings={}))
        for name in ("RU", "Russia", "Russian Federation", "Norway"):
            row = specimens.new("c", name)
            row.supplied = {"countryCode" if name == "RU" else "country": name}
            specimens.save(session, row, ())
    for typed in ("ru", "russia", "Russian Federation"):
        assert found(catalogue, country=typed) == {"RU", "Russia", "Russian Federation"}


def test_the_index_finds_what_a_scan_would_through_changes_and_removals(settings):
    chance, catalogue, texts = random.Random(0), Catalogue(settings), {}
    pieces = [*"ab1øЖ山", "1e5", "AND", "NEAR(", *"_*'\"\\:&|!-.  ", "x" * 700]

    def text(length):
        return "".join(chance.choices(pieces, k=length))

    with catalogue.writing() as session:
        session.add(CollectionRow(name="c", settings={}))
        for name in chance.choices([f"s{number}" for number in range(30)], k=90):
            row = specimens.find(session, "c", name) or specimens.new("c", name)
            row.supplied = {"locality": f"q {text(30)}"}
            row.occurrence_id, texts[name] = "", plain_words(f"{name} {row.supplied['locality']}")
            specimens.save(session, row, ())
            if chance.random() < 0.2:
                session.delete(row)
                del texts[name]
    for query in (text(4)[:90] for _ in range(200)):
        starts = plain_words(query)
        scanned = {name for name, words in texts.items() if all(any(w.startswith(s) for w in words) for s in starts)}
        assert found(catalogue, q=query) == scanned, query
