"""A batch import's rate beside that of reading and embedding the same files directly. The target is 85%.

python -m benchmarks.exchange_batch FOLDER [--limit N]

"Directly" is the reader and the embedder of the same running installation, asked for each file and nothing stored.
A search is made every second, to show what a person waits during the batch.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil

from tests.stack import Stack, sheet
from vasculum.settings import Settings
from vasculum_cli.batch import find_files


def cpu_seconds(stack: Stack) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in (*stack.processes(), psutil.Process()))


def lookup_seconds(stack: Stack) -> float:
    started = time.perf_counter()
    stack.client.similar("warm", "sheet")
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--limit", type=int, default=50)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, Stack(Path(work, "data"), encoder="") as stack:
        client, scans = stack.client, Path(work, "scans")
        scans.mkdir()
        files = [shutil.copy(file, scans) for file in find_files([arguments.folder])[: arguments.limit]]
        client.put_collection("warm")
        client.put_specimen("warm", "sheet", sheet(0))
        idle = statistics.median(lookup_seconds(stack) for _ in range(9))
        waits: list[float] = []

        def directly() -> None:
            calls = [(call, file) for file in files for call in (client.read, client.embed)]
            with ThreadPoolExecutor(2 * Settings().workers) as pool:
                list(pool.map(lambda each: each[0](each[1]), calls))

        def in_a_batch() -> None:
            with ThreadPoolExecutor(1) as pool:
                running = pool.submit(client.ingest, "batch", scans)
                while not wait([running], 1).done:
                    waits.append(lookup_seconds(stack))
            assert running.result()[-1].result["created"] == len(files)

        print(f"{len(files)} images{'images/s':>16}{'CPU s/image':>14}")
        rates = []
        for name, work_on_them in (("directly", directly), ("batch import", in_a_batch)):
            started, used = time.perf_counter(), cpu_seconds(stack)
            work_on_them()
            rates.append(len(files) / (time.perf_counter() - started))
            print(f"{name:16}{rates[-1]:9.2f}{(cpu_seconds(stack) - used) / len(files):14.3f}", flush=True)
        print(f"batch / directly: {rates[1] / rates[0]:.0%}")
        print(
            f"a search takes {1000 * idle:.0f} ms when idle, and {1000 * statistics.median(waits):.0f} ms in the batch"
        )


if __name__ == "__main__":
    main()
