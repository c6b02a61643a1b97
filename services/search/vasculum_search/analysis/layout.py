"""A collection in two dimensions: t-SNE of a sample, and every other sheet placed among its nearest on the map."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from openTSNE import TSNE, affinity, nearest_neighbors
from sklearn.cluster import HDBSCAN
from sklearn.decomposition import PCA

from vasculum.api.curation import CollectionMap, Column
from vasculum.placing import ANCHORS, place_among
from vasculum.wire.analysis import Layout, MapRequest
from vasculum_search.analysis.head import Labels
from vasculum_search.analysis.sheets import Sheets, most_similar
from vasculum_search.index.store import Rows

_SAMPLE = 20_000
_GRID_STEP = 2  # twice the default of openTSNE, for a quarter of the Fourier transforms' work
_OUTGROWN = 1.25
_PERPLEXITY = 20
_MARGIN = 0.02


def lay_out(sheets: Sheets, request: MapRequest) -> Layout:
    ids = [specimen for _, specimen in sheets.keys]
    if not ids:
        return Layout(map=CollectionMap(), laid_out=0)
    places, clusters = np.zeros((len(ids), 2)), np.zeros(len(ids), np.intp)
    previous, laid_out = request.previous or CollectionMap(), request.laid_out
    before = {specimen: number for number, specimen in enumerate(previous.ids)}
    anchors = np.flatnonzero([specimen in before for specimen in ids])
    if len(ids) <= _OUTGROWN * min(laid_out, len(anchors)):
        kept = [before[ids[row]] for row in anchors]
        places[anchors], clusters[anchors] = np.c_[previous.x, previous.y][kept], np.array(previous.cluster)[kept]
    else:
        anchors, laid_out = np.arange(min(len(ids), _SAMPLE)), len(ids)
        places[anchors] = _flatten(sheets.rows[anchors])
        clusters[anchors] = _clusters(places[anchors])
    others = np.setdiff1d(np.arange(len(ids)), anchors)
    if len(others):
        similarities, nearest = most_similar(sheets.rows[others], sheets.rows[anchors], ANCHORS)
        places[others], closest = place_among(places[anchors][nearest], similarities)
        clusters[others] = clusters[anchors][nearest[np.arange(len(others)), closest]]
    x, y = places.round(5).T.tolist()
    family, genus, species = (_column(names) for names in zip(*sheets.taxa, strict=True))
    drawn = CollectionMap(
        ids=ids,
        x=x,
        y=y,
        cluster=clusters.tolist(),
        year=list(sheets.years),
        family=family,
        genus=genus,
        species=species,
        country=_column(sheets.countries),
    )
    return Layout(map=drawn, laid_out=laid_out)


def _flatten(rows: Rows) -> NDArray[np.float64]:
    if len(rows) < 3 or np.ptp(rows, axis=0).max() < 1e-4:
        turns = 2 * np.pi * np.arange(len(rows)) / len(rows)
        return np.asarray(0.5 + 0.1 * np.c_[np.cos(turns), np.sin(turns)])
    flat = PCA(2, random_state=0).fit_transform(rows).astype(np.float64)
    if len(rows) >= 10:
        perplexity = min(_PERPLEXITY, (len(rows) - 1) // 4)
        affinities = affinity.PerplexityBasedNN(knn_index=_neighbours(rows, 3 * perplexity), perplexity=perplexity)
        start = 1e-4 * flat / flat.std()
        tsne = TSNE(n_iter=350, ints_in_interval=_GRID_STEP, random_state=0)
        flat = np.array(tsne.fit(affinities=affinities, initialization=start))
    centred = flat - (flat.min(0) + flat.max(0)) / 2
    return np.asarray(0.5 + (1 - 2 * _MARGIN) * centred / np.ptp(centred, axis=0).max())


def _neighbours(rows: Rows, count: int) -> nearest_neighbors.PrecomputedNeighbors:
    similarities, nearest = most_similar(rows, rows, count + 1)
    similarities[nearest == np.arange(len(rows))[:, None]] = np.inf
    others = np.argsort(-similarities, axis=1)[:, 1:]
    distances = np.sqrt((2 - 2 * np.take_along_axis(similarities, others, 1).astype(np.float64)).clip(0))
    return nearest_neighbors.PrecomputedNeighbors(np.take_along_axis(nearest, others, 1), distances)


def _clusters(places: NDArray[np.float64]) -> Labels:
    """The islands of the map, numbered from 0. A sheet between them gets -1."""
    least = max(5, len(places) // 500)
    if len(places) < 2 * least:
        return np.full(len(places), -1)
    return np.asarray(HDBSCAN(least, min_samples=min(least, 10) - 2, copy=True).fit_predict(places))


def _column(values: Sequence[str]) -> Column:
    codes = {name: code for code, name in enumerate(sorted(set(values) - {""}))}
    return Column(names=list(codes), codes=[codes.get(value, -1) for value in values])
