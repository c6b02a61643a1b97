"""Each feature as the command line, HTTP and the Python client offer it."""

import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import baselines
from benchmarks.made_up_collection import write_table
from benchmarks.made_up_images import unseen_copy
from tests.stack import Stack

Work = Callable[[], object]
LABEL_TEXT = (
    "FLORA OF NORWAY\nSalix lanata L.\n2 km north of the ferry landing. Alt. 420 m\nT. Eriksen 88, 4.VII.1961\n"
)


@dataclass(frozen=True)
class Feature:
    name: str
    command: list[Any] | None = None
    http: Work | None = None
    client: Work | None = None
    baseline: tuple[str, Work | list[Any]] | None = None


def request(stack: Stack, method: str, path: str, file: Path | None = None, **options: Any) -> Work:
    def send() -> Any:
        if not file:
            return stack.http.request(method, path, **options).raise_for_status()
        with file.open("rb") as content:
            return stack.http.request(method, path, files={"file": content}, **options).raise_for_status()

    return send


# A feature is made anew for every run, outside the timing, so that each run can have an input that is new.
def of_image(stack: Stack, image: Path, work: Path, warm: dict[str, Any]) -> Iterator[Callable[[], Feature]]:
    client, post = stack.client, partial(request, stack, "POST")

    def store() -> Feature:
        new = unseen_copy(image, work / "new")
        return Feature(
            "store, read, index",
            ["ingest", new, "--collection", "new"],
            request(stack, "PUT", f"/v1/collections/new/specimens/{new.stem}", new),
            partial(client.put_specimen, "new", new.stem, new),
        )

    def quadrat() -> Feature:
        new = unseen_copy(image, work / "new")
        return Feature(
            "quadrat",
            ["quadrats", new, "--collection", "drawn"],
            post("/v1/quadrats?collection=drawn", new),
            partial(client.quadrat, new, collection="drawn"),
        )

    read = (post("/v1/labels/read", image), partial(client.read, image))
    embed = (post("/v1/embeddings", image), partial(client.embed, image))
    for feature in (
        Feature("read, cold", ["read", image], baseline=("RapidOCR", [*baselines.command("rapidocr"), image])),
        Feature("read", None, *read, ("RapidOCR", partial(warm["rapidocr"], image))),
        Feature("embed, cold", ["embed", image], baseline=("thesis", [*baselines.command("thesis"), image])),
        Feature("embed", None, *embed, ("thesis", partial(warm["thesis"], image))),
        Feature(
            "search by image",
            ["search", image, "--collection", "drawn"],
            post("/v1/search?collections=drawn", image),
            partial(client.search, image, collections=["drawn"]),
        ),
        Feature(
            "identify an image",
            ["identify", image, "--collection", "drawn"],
            post("/v1/identify?collections=drawn", image),
            partial(client.identify, image, collections=["drawn"]),
        ),
    ):
        yield lambda feature=feature: feature
    yield from (store, quadrat)


def of_text(stack: Stack, labels: int, work: Path) -> Feature:
    (file := work / "label.txt").write_text(text := "\n".join([LABEL_TEXT] * labels), encoding="utf-8")
    http = request(stack, "POST", "/v1/labels/parse", json={"text": text})
    return Feature("parse", ["parse", file], http, partial(stack.client.parse, text))


def of_collection(stack: Stack, name: str, vectors: np.ndarray, work: Path) -> Iterator[Callable[[], Feature]]:
    """The first answer of an analysis is computed; later ones are kept until the collection changes."""
    client, path, table = stack.client, f"/v1/collections/{name}", write_table(work / "table.csv", len(vectors))
    own, search = ["--collection", name, "--specimen", "70"], ["search", "--collection", name]

    listed = [*search, "--limit=100", "--text=hb"]  # every catalogue number

    def get(route: str) -> Work:
        return request(stack, "GET", path + route)

    def listing(**filters: Any) -> Work:
        return lambda: list(islice(client.specimens(name, page_size=100, **filters), 100))

    def correct() -> Feature:
        record = {"habitat": uuid.uuid4().hex}
        http = request(stack, "PATCH", f"{path}/specimens/71", json={"record": record})
        return Feature(
            "correct",
            ["specimens", "correct", name, "71", f"habitat={record['habitat']}"],
            http,
            partial(client.correct, name, "71", record),
        )

    def import_table() -> Feature:
        new = client.put_collection(f"t{uuid.uuid4().hex[:8]}").name
        start = request(stack, "POST", f"/v1/collections/{new}/imports", table)
        return Feature(
            "import a table",
            ["ingest", table, "--collection", new],
            lambda: client.wait(client.job(start().json()["id"])),
            lambda: client.wait(client.start_import(new, table)),
        )

    def export(form: str) -> Feature:
        (out := work / "export").unlink(missing_ok=True)
        command = ["export", "--collection", name, "--format", form, "--output", out]
        return Feature(
            f"export {form}", command, get(f"/export?format={form}"), partial(client.export, name, out, form)
        )

    for feature in (
        Feature(
            "fetch one", ["specimens", "show", name, "70"], get("/specimens/70"), partial(client.specimen, name, "70")
        ),
        Feature("list 100", listed, get("/specimens"), listing()),
        Feature("list by genus", [*listed, "--genus=Gaa"], get("/specimens?genus=Gaa"), listing(genus="Gaa")),
        Feature(
            "list by country",
            [*listed, "--country=Norway"],
            get("/specimens?country=Norway"),
            listing(country="Norway"),
        ),
        Feature(
            "list by collector", [*listed, "--collector=Cbc"], get("/specimens?collector=Cbc"), listing(collector="Cbc")
        ),
        Feature("text search", [*search, "--text", "cbc wbc"], get("/specimens?q=cbc wbc"), listing(q="cbc wbc")),
        Feature("overview", None, get("/overview"), partial(client.overview, name)),
        Feature("review queue", None, get("/queue"), partial(client.queue, name)),
        Feature(
            "similar",
            ["search", *own],
            get("/specimens/70/similar"),
            partial(client.similar, name, "70"),
            ("NumPy", partial(baselines.exact_scan, vectors, vectors[70])),
        ),
        Feature(
            "similar, 10% filter",
            ["search", *own, "--country", "NO"],
            get("/specimens/70/similar?country=NO"),
            partial(client.similar, name, "70", country="NO"),
        ),
        Feature(
            "suggest",
            ["suggest", name, "70"],
            get("/specimens/70/suggestions"),
            partial(client.suggestions, name, "70"),
        ),
        Feature(
            "identify", ["identify", *own], get("/specimens/70/identify"), partial(client.identify_specimen, name, "70")
        ),
        Feature("mislabels", ["mislabels", name], get("/mislabels"), partial(client.mislabels, name)),
        Feature("duplicates", ["duplicates", name], get("/duplicates"), partial(client.duplicates, name)),
        Feature("map", ["map", name], get("/map"), partial(client.map, name)),
    ):
        yield lambda feature=feature: feature
    yield from (partial(export, "csv"), partial(export, "dwca"), correct, import_table)
