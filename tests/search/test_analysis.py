"""Identification, mislabels, lookalikes and the map, on made-up vectors."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from benchmarks.made_up_flora import Flora, names
from tests.search.service import running
from vasculum.api.curation import Identification, Mislabels
from vasculum.taxa import Taxon
from vasculum.wire.analysis import IdentifyRequest, Layout, MapRequest
from vasculum.wire.index import SpecimenRef
from vasculum_search.analysis.head import OUTSIDE, fit_head
from vasculum_search.analysis.lookalikes import find_lookalikes
from vasculum_search.analysis.sheets import Sheets

TAXA = [
    ("Cyperaceae", "Carex nigra"),
    ("Cyperaceae", "Carex rostrata"),
    ("Cyperaceae", "Eriophorum vaginatum"),
    ("Violaceae", "Viola canina"),
]
RANDOM = np.random.default_rng(0)
CENTRES = RANDOM.normal(size=(5, 24)) + 1


def sheets_of(taxon, count):
    return CENTRES[taxon] + 0.4 * RANDOM.normal(size=(count, 24))


def record(taxon, **more):
    return {"family": TAXA[taxon][0], "scientificName": TAXA[taxon][1], **more}


NEW_CAREX = sheets_of(0, 1)


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    with running(tmp_path_factory.mktemp("search")) as search:
        for taxon in range(4):
            search.put(sheets_of(taxon, 15), {f"{taxon}-{n}": record(taxon, year=1900 + n) for n in range(15)})
        search.put(sheets_of(3, 1), {"wrong": record(0)})
        search.put(sheets_of(0, 1), {"type": record(0, typeStatus="holotype")})
        search.put(sheets_of(0, 2), {"vague": {"scientificName": "Carex sp."}, "blank": {}})
        search.put(sheets_of(4, 2), {f"rare{n}": {"scientificName": "Poa rara"} for n in range(2)})
        yield search


def identify(search, vector, collections=("c",), **options):
    reply = search.send("POST", "/v1/identify", vector, IdentifyRequest(collections=list(collections), **options))
    return Identification.model_validate_json(reply.content)


@pytest.mark.parametrize("method", ["linear", "neighbours"])
def test_ranks_agree_and_types_come_first(search, method):
    found = identify(search, NEW_CAREX, method=method)
    assert [found.family[0].name, found.genus[0].name, found.species[0].name] == ["Cyperaceae", "Carex", "Carex nigra"]
    assert 1 >= found.family[0].probability >= found.genus[0].probability >= found.species[0].probability > 0.8
    sedges = sum(each.probability for each in found.species if each.name.startswith("Carex"))
    assert found.genus[0].probability == pytest.approx(sedges, abs=1e-3)
    assert found.species[0].support[0].id == "type"
    assert found.disagreement is None


def test_a_stranger_and_an_empty_collection_give_unknown(search):
    for found in (identify(search, -NEW_CAREX), identify(search, NEW_CAREX, ["empty"])):
        assert (found.unknown, found.species) == (True, [])
        assert found.reason


def test_a_label_that_contradicts_the_image_is_flagged(search):
    clash = identify(search, NEW_CAREX, record=record(3)).disagreement
    assert (clash.rank, clash.label, clash.image) == ("family", "Violaceae", "Cyperaceae")
    assert identify(search, NEW_CAREX, record=record(1)).disagreement.rank == "species"
    assert identify(search, NEW_CAREX, record={"scientificName": "Carex unheardof"}).disagreement is None


def test_a_sheet_does_not_vouch_for_itself_and_corrections_are_learnt(search):
    rows = np.r_[sheets_of(0, 6), sheets_of(3, 6)]
    records = {str(n): record(0 if n < 6 else 3) for n in range(12)}
    search.put(rows, records | {"0": record(1)}, collection="d")
    found = identify(search, rows[0], ["d"], exclude=SpecimenRef(collection="d", id="0"), revision="1")
    assert "Carex rostrata" not in [each.name for each in found.species]
    search.put(rows[:6], {str(n): record(2) for n in range(6)}, collection="d")
    assert identify(search, rows[0], ["d"], revision="2").genus[0].name == "Eriophorum"


def test_probabilities_are_calibrated_and_equal_those_of_the_layer():
    flora = Flora(30, 32)
    (labels, rows), (truth, new) = flora.sheets(600), flora.sheets(2000)
    head = fit_head(rows, labels, 30)
    probabilities = head.probabilities(new, np.full(len(new), OUTSIDE))
    accuracy = (probabilities.argmax(1) == truth).mean()
    assert 0.3 < accuracy < 0.95
    assert probabilities.max(1).mean() == pytest.approx(accuracy, abs=0.06)
    weights, bias = head.as_layer()
    assert softmax(new @ weights.T + bias, axis=1) == pytest.approx(probabilities, abs=1e-3)


def test_leaving_a_row_out_equals_fitting_without_it():
    labels, rows = Flora(4, 8).sheets(40)
    head = fit_head(rows, labels, 4)
    points = (rows - head.centre) @ head.whitening
    means = np.array([points[1:][labels[1:] == label].mean(0) for label in range(4)])
    with_it, without = points - head.means[labels], points[1:] - means[labels[1:]]
    head = replace(head, leverage=0.01)
    covariance = np.eye(8) - head.leverage * (with_it.T @ with_it - without.T @ without)
    expected = [(points[0] - mean) @ np.linalg.solve(covariance, points[0] - mean) for mean in means]
    assert head.distances(rows[:1], labels[:1])[0][0] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("options", "suggested", "too_few"),
    [
        ({"rank": "species"}, "Viola canina", {"Poa rara": 2}),
        ({"rank": "family"}, "Violaceae", {}),
        ({"rank": "genus", "between": ["Carex", "Viola"]}, "Viola", {}),
    ],
)
def test_mislabels(search, options, suggested, too_few):
    reply = search.http.post("/v1/mislabels", json={"space": "s", "collection": "c", **options})
    report = Mislabels.model_validate_json(reply.content)
    assert [(each.id, each.suggested) for each in report.mislabels] == [("wrong", suggested)]
    assert {hit.id[0] for hit in report.mislabels[0].evidence} == {"3"}
    assert report.too_few == too_few


def lay_out(search, collection, **options):
    body = MapRequest(space="s", collection=collection, **options).model_dump_json()
    return Layout.model_validate_json(search.http.post("/v1/map", content=body).content)


def test_the_map_parts_species_and_keeps_its_places_for_a_newcomer(search):
    search.put(np.r_[sheets_of(0, 20), sheets_of(3, 20)], {str(n): record(n // 20 * 3) for n in range(40)}, "m")
    first = lay_out(search, "m")
    clusters = dict(zip(first.map.ids, first.map.cluster, strict=True))
    assert {clusters[str(n)] for n in range(20)}.isdisjoint({clusters[str(n)] for n in range(20, 40)} - {-1})
    search.put(sheets_of(3, 1), {"new": record(3, year=1901, country="Norway")}, "m")
    second = lay_out(search, "m", previous=first.map, laid_out=first.laid_out).map
    places = dict(zip(second.ids, np.c_[second.x, second.y], strict=True))
    assert [places[each].tolist() for each in first.map.ids] == np.c_[first.map.x, first.map.y].tolist()
    assert int(min(first.map.ids, key=lambda each: np.linalg.norm(places[each] - places["new"]))) >= 20
    new = second.ids.index("new")
    assert (second.year[new], second.country.names[second.country.codes[new]]) == (1901, "NO")


@pytest.mark.parametrize(("count", "spread"), [(0, 1), (1, 1), (2, 1), (3, 1), (10, 1), (12, 0)])
def test_a_tiny_collection_is_no_fault(search, count, spread):
    name, rows = f"tiny{count}", CENTRES[0] + spread * RANDOM.normal(size=(count, 24))
    search.put(rows, {str(n): names(n % 2 if count > 3 else n) for n in range(count)}, name)
    drawn = lay_out(search, name).map
    assert len(drawn.ids) == count
    assert all(0 <= value <= 1 for value in drawn.x + drawn.y)
    report = search.http.post("/v1/mislabels", json={"space": "s", "collection": name}).json()
    assert report["judged"] + sum(report["too_few"].values()) == count
    for method in ("linear", "neighbours"):
        assert all(each.probability < 0.9 for each in identify(search, CENTRES[0], [name], method=method).species)


def test_lookalikes_are_found_among_more_sheets_than_are_compared_directly():
    flora = Flora(100, 128)
    rows = flora.sheets(6000)[1]
    rows[5900:] = 0.97 * rows[1000:1100] + 0.2 * np.roll(rows[:100], 1, axis=1)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    keys = [("ours" if row >= 5900 else "theirs", str(row)) for row in range(6000)]
    pairs = find_lookalikes(Sheets(keys, [Taxon()] * 6000, rows), "ours").pairs
    assert {(int(one.id), int(other.id)) for one, other in pairs} == {(5900 + n, 1000 + n) for n in range(100)}
