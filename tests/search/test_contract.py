"""What every vector store must do. Set VASCULUM_TEST_QDRANT_URL to include a Qdrant server."""

import os
import uuid

import numpy as np
import pytest
from qdrant_client import QdrantClient

from tests.search.service import running
from vasculum.filters import Filters
from vasculum.wire.index import Point, Points, Query, SpecimenRef
from vasculum_search.index.server import ServerStore

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # local mode says what it does not index

RECORDS = {
    "W 1972-0010868": {
        "family": "CYPERACEAE",
        "scientificName": "Carex nigra (L.) Reichard",
        "countryCode": "NO",
        "recordedBy": "A. Sørensen | K. Müller",
        "eventDate": "1934-04-17",
        "typeStatus": "Isotypus",
        "decimalLatitude": 59.91,
        "decimalLongitude": 10.75,
    },
    "B/10/019": {
        "family": "Cyperaceae",
        "scientificName": "Carex sp.",
        "country": "Sweden",
        "recordedBy": "Müller, K. 4711",
        "year": 1934,
        "typeStatus": "not a type",
        "decimalLatitude": "59.33",
        "decimalLongitude": "18.07",
    },
    "L.2180891": {"genus": "Viola", "specificEpithet": "odorata", "eventDate": "1990-05-01/03"},
}
OSLO, STOCKHOLM, VIOLET = RECORDS
ROWS = [[1, 0, 0], [1, 1, 0], [0, 1, 1]]


@pytest.fixture(params=["edge", "local", "server"])
def search(request, tmp_path):
    if request.param == "edge":
        service = running(tmp_path)
    elif request.param == "local":
        service = running(tmp_path, lambda settings: ServerStore(QdrantClient(":memory:"), settings))
    elif url := os.environ.get("VASCULUM_TEST_QDRANT_URL"):
        key = os.environ.get("VASCULUM_TEST_QDRANT_API_KEY")
        service = running(tmp_path, qdrant_url=url, qdrant_api_key=key, qdrant_prefix=f"test{uuid.uuid4().hex}")
    else:
        pytest.skip("VASCULUM_TEST_QDRANT_URL is not set")
    with service as search:
        search.put(ROWS, RECORDS)
        yield search
        if request.param == "server":
            for index in search.http.app.state.specimens.store.indexes():
                index.client.delete_collection(index.name)


def test_a_country_is_found_by_its_code_and_by_its_usual_name(search):
    search.put(ROWS[:2], {"coded": {"countryCode": "TR"}, "named": {"country": "Turkey"}})
    for typed in ("TR", "turkey"):
        assert search.ids([1, 0, 0], filters=Filters(country=typed)) == ["coded", "named"]


def test_hits_come_nearest_first_in_pages(search):
    assert search.http.get("/readyz").status_code == 200
    assert search.ids([1, 0, 0]) == [OSLO, STOCKHOLM, VIOLET]
    assert search.ids([1, 0, 0], limit=1, offset=1) == [STOCKHOLM]
    assert search.ids([1, 0, 0], limit=1, offset=1, exclude=SpecimenRef(collection="c", id=OSLO)) == [VIOLET]


def test_spaces_and_collections_stay_apart(search):
    search.put([[1, 0]], {OSLO: {}}, space="S")
    search.put([[1, 0, 0.1]], {"other": {}}, collection="d")
    assert search.ids([1, 0], space="S") == [OSLO]
    assert search.ids([1, 0, 0], collections=["d"]) == ["other"]
    assert search.ids([1, 0, 0], collections=["c", "d"], limit=2) == [OSLO, "other"]
    assert search.ids([1, 0, 0], collections=[]) == search.ids([1], space="unknown") == []
    assert (search.count(), search.count(collection="d"), search.count("unknown")) == (4, 1, 0)
    search.delete(OSLO, "never stored")
    assert (search.count(), search.count("S")) == (3, 0)


def test_listing_visits_each_point_once(search):
    first = search.http.get("/v1/points", params={"space": "s", "collection": "c", "limit": 2}).json()
    second = search.http.get("/v1/points", params={"space": "s", "after": first["next"]}).json()
    assert sorted(each["id"] for each in first["specimens"] + second["specimens"]) == sorted(RECORDS)
    assert second["next"] is None


def test_filters(search):
    near_oslo = {"latitude": 60, "longitude": 11}
    for filters, expected in [
        ({"family": "cyperaceae"}, [OSLO, STOCKHOLM]),
        ({"genus": "VIOLA"}, [VIOLET]),
        ({"species": "Carex Nigra L."}, [OSLO]),
        ({"genus": "Viola", "species": "odorata"}, [VIOLET]),
        ({"country": "norway"}, [OSLO]),
        ({"country": "SE"}, [STOCKHOLM]),
        ({"collector": "muller"}, [OSLO, STOCKHOLM]),
        ({"collector": "Sorensen, A."}, [OSLO]),
        ({"collector": "4711"}, []),
        ({"date_from": "1934", "date_to": "1934"}, [OSLO, STOCKHOLM]),
        ({"date_from": "1934-04"}, [OSLO, VIOLET]),
        ({"date_to": "1990-05-02"}, [OSLO, STOCKHOLM]),
        ({"type_status": "type"}, [OSLO]),
        ({"type_status": "Isotype"}, [OSLO]),
        ({"type_status": "holotype"}, []),
        ({**near_oslo, "radius_km": 50}, [OSLO]),
        ({**near_oslo, "radius_km": 500}, [OSLO, STOCKHOLM]),
        ({"family": "Cyperaceae", "country": "Peru"}, []),
    ]:
        assert search.ids([1, 0, 0], filters=Filters(**filters)) == expected, filters


def test_a_correction_shows_in_the_next_search(search):
    search.put([ROWS[0]], {OSLO: {"scientificName": "Viola canina"}})
    assert search.ids([1, 0, 0], filters=Filters(genus="Viola")) == [OSLO, VIOLET]
    assert search.ids([1, 0, 0], filters=Filters(country="NO")) == []
    assert search.count() == 3


def test_a_protected_specimen_cannot_be_located_by_filters(search):
    search.put([ROWS[0]], {OSLO: RECORDS[OSLO]}, protected=True)
    for probe in (Filters(latitude=60, longitude=11, radius_km=50), Filters(date_from="1934-04", date_to="1934-04")):
        assert search.ids([1, 0, 0], filters=probe) == []
        assert search.ids([1, 0, 0], filters=probe, sees_protected=True) == [OSLO]
    assert search.ids([1, 0, 0], filters=Filters(country="NO")) == [OSLO]


def test_bad_vectors_are_refused_with_the_cause(search):
    one = Points(points=[Point(collection="c", id="x")])
    for reply, cause in [
        (search.send("PUT", "/v1/points", [1, 0], one), "3 dimensions, not 2"),
        (search.send("PUT", "/v1/points", np.eye(3), one), "3 vectors for 1 points"),
        (search.send("POST", "/v1/query", [1, 0], Query(collections=["c"])), "3 dimensions, not 2"),
        (search.send("POST", "/v1/query", [1, 0, 0], one), "collections"),
    ]:
        assert reply.status_code == 422
        assert cause in reply.json()["detail"]
    assert search.count() == 3
