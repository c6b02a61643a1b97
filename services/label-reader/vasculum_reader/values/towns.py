"""The world's towns by county, from GeoNames: the stock of synthetic labels, and a source of the gazetteer."""

import gzip
from functools import cache
from pathlib import Path
from typing import NamedTuple

TOWNS_FILE = Path(__file__).with_name("towns.tsv.gz")


class County(NamedTuple):
    country: str
    state: str
    name: str
    cells: str
    towns: str
    key: str
    town_keys: str


@cache
def counties() -> list[County]:
    return [County(*row.split("\t")) for row in gzip.decompress(TOWNS_FILE.read_bytes()).decode().splitlines()]
