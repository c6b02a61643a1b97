"""Times each feature through the command line, HTTP and the Python client, on a new installation with default settings.

make bench, or: python -m benchmarks [--specimens 100 100000] [--only REGEX]

Times are in seconds. Memory is the peak in MB of the command, and of the four services together.
"""

import argparse
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks import baselines, features, made_up_images
from benchmarks.features import Feature, Work
from benchmarks.gauge import PeakMemory, Run, once, typical
from benchmarks.made_up_collection import fill
from tests.stack import Stack, eventually
from vasculum_search.settings import SearchSettings

VASCULUM = [sys.executable, "-m", "vasculum_cli"]
TOKEN = secrets.token_hex(16)
COLUMNS = ("Command", "HTTP", "Client", "Baseline", "Command MB", "Services MB")


class Bench:
    def __init__(self, stack: Stack, only: str) -> None:
        self.stack, self.only = stack, only

    def heading(self, title: str) -> None:
        print(f"\n| {title} | {' | '.join(COLUMNS)} |\n{'|---' * (1 + len(COLUMNS))}|", flush=True)

    def row(self, make: Callable[[], Feature]) -> None:
        feature = make()
        if not re.search(self.only, feature.name):
            return
        command = feature.command and typical(lambda: self.command([*VASCULUM, *make().command]))
        http = feature.http and typical(lambda: self.call(make().http))
        client = feature.client and typical(lambda: self.call(make().client))
        baseline = ""
        if feature.baseline:
            name, work = feature.baseline
            run = typical(partial(once, work) if callable(work) else partial(self.command, work))
            baseline = f"{name} {_seconds(run)}" + (f", {_megabytes(run)} MB" if run.gigabytes else "")
        times = [_seconds(run) for run in (command, http, client)]
        cells = [feature.name, *times, baseline, _megabytes(command), _megabytes(http, client)]
        print(f"| {' | '.join(cells)} |", flush=True)

    def first_command(self, *arguments: Any, **variables: str) -> None:
        if re.search(self.only, arguments[0]):
            run = self.command([*VASCULUM, *arguments], **variables)
            print(f"| {arguments[0]} | {_seconds(run)} | | | | {_megabytes(run)} | |", flush=True)

    def first(self, name: str, work: Work) -> None:
        """Work that cannot be repeated, because its result is kept."""
        run = self.call(work)
        print(f"| {name} | | | {_seconds(run)} | | | {_megabytes(run)} |", flush=True)

    def call(self, work: Work) -> Run:
        return once(work, self.stack.processes()[0])

    def command(self, arguments: list[Any], **variables: str) -> Run:
        env = self.stack.env | {"VASCULUM_URL": self.stack.url, "VASCULUM_KEY": self.stack.key} | variables
        with tempfile.TemporaryFile() as errors:
            started = time.perf_counter()
            process = psutil.Popen(list(map(str, arguments)), env=env, stdout=subprocess.DEVNULL, stderr=errors)
            with PeakMemory(process) as memory:
                process.communicate()
                seconds = time.perf_counter() - started
            if process.returncode:
                errors.seek(0)
                sys.exit(f"{arguments} failed: {errors.read().decode()}")
        return Run(seconds, memory.gigabytes)


def _seconds(run: Run | None) -> str:
    return f"{run.seconds:.{1 if run.seconds > 3 else 2 if run.seconds > 0.1 else 4}f}" if run else ""


def _megabytes(*runs: Run | None) -> str:
    return f"{1000 * max(run.gigabytes for run in runs if run):.0f}" if any(runs) else ""


def time_start(bench: Bench) -> None:
    bench.heading("Starting")
    bench.row(lambda: Feature("--help", ["--help"]))
    bench.stack.stop()
    seconds = once(bench.stack.start).seconds
    print(f"| serve, until ready | {seconds:.1f} | | | | | {_megabytes(bench.call(lambda: None))} |")


def time_images(bench: Bench, work: Path) -> None:
    client = bench.stack.client
    for name in ("new", "drawn"):
        client.put_collection(name)
    for file in made_up_images.sheets(work, 8):
        client.put_specimen("drawn", file.stem, file)
    client.quadrat(file, collection="drawn")  # fits the head
    warm = {"rapidocr": baselines.rapidocr(), "thesis": baselines.thesis()}
    for baseline in warm.values():
        baseline(file)
    for title, draw in (("An 800 px label", made_up_images.label), ("A 10000x6660 TIFF", made_up_images.archival_scan)):
        bench.heading(title)
        for make in features.of_image(bench.stack, draw(work), work, warm):
            bench.row(make)
    for title, labels in (("The text of one label", 1), ("The text of 50 labels", 50)):
        bench.heading(title)
        bench.row(partial(features.of_text, bench.stack, labels, work))


def wait_for_graph(stack: Stack, space: str) -> None:
    url, headers = f"{stack.service_url('search')}/v1/index", {"X-API-Key": TOKEN}
    threshold = SearchSettings().index_build_threshold
    eventually(
        lambda: stack.http.get(url, params={"space": space}, headers=headers).json()["unindexed"] < threshold, 3600
    )


def time_collection(bench: Bench, size: int, work: Path) -> None:
    client, name = bench.stack.client, f"c{size}"
    vectors = fill(bench.stack, name, size)
    bench.heading(f"{size:,} specimens")
    bench.first("rebuild the index", lambda: client.wait(client.reindex(name)))
    bench.first("build its graph", partial(wait_for_graph, bench.stack, client.indexes(name)[0].space))
    bench.first("identify, first", partial(client.identify_specimen, name, "70"))
    for analysis in (client.mislabels, client.duplicates, client.map):
        bench.first(f"{analysis.__name__}, first", partial(analysis, name))
    bench.first_command("backup", work / f"backup{size}")
    bench.first_command("restore", work / f"backup{size}", VASCULUM_DATA_DIR=str(work / f"restored{size}"))
    for make in features.of_collection(bench.stack, name, vectors, work):
        bench.row(make)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--specimens", type=int, nargs="*", default=[100, 100_000])
    parser.add_argument("--only", default="", help="only the features whose name this matches")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, Stack(Path(work, "data"), encoder="", cluster_token=TOKEN) as stack:
        bench = Bench(stack, arguments.only)
        time_start(bench)
        time_images(bench, Path(work))
        for size in arguments.specimens:
            time_collection(bench, size, Path(work))


if __name__ == "__main__":
    main()
