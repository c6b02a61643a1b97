"""Sheets a second through a fresh installation: each stored, read, embedded and indexed, then searched.

python -m benchmarks.end_to_end FOLDER... [--names FILE] [--out FOLDER]

With --out, each folder's readings and vectors are written there as JSON lines, for scoring.
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.stack import Stack
from vasculum import Client
from vasculum_cli.batch import find_files

IN_FLIGHT = 4


def measure(client: Client, name: str, files: list[Path], out: Path | None) -> None:
    client.put_collection(name)
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        started = time.perf_counter()
        stored = list(pool.map(lambda file: client.put_specimen(name, file.stem, file), files))
        rate = len(files) / (time.perf_counter() - started)
        seconds = []
        for specimen in stored:
            started = time.perf_counter()
            assert len(client.similar(name, specimen.id)) == min(10, len(files) - 1)
            seconds.append(time.perf_counter() - started)
        print(f"{name:16}{len(files):7}{rate:10.2f}{1000 * statistics.median(seconds):12.1f}", flush=True)
        if out:
            results = {"readings": (each.reading for each in stored), "embeddings": pool.map(client.embed, files)}
            for kind, items in results.items():
                lines = "".join(f"{item.model_dump_json()}\n" for item in items)
                (out / f"{name}.{kind}.jsonl").write_text(lines, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--names", type=Path)
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as data, Stack(Path(data), encoder="") as stack:
        if arguments.names:
            stack.command("names", "import", arguments.names)
        print(f"{'folder':16}{'sheets':>7}{'sheets/s':>10}{'similar ms':>12}")
        for folder in arguments.folders:
            measure(stack.client, folder.name, find_files([folder]), arguments.out)


if __name__ == "__main__":
    main()
