"""Imports and exports a table of made-up records, and one of a tenth the size, through a running gateway.

python -m benchmarks.exchange_records [--records 500000] [--formats csv dwca]

The rows come in the order of their catalogue numbers, with random occurrenceIDs and names.
The target: the time for each record does not grow with the size, and the gateway stays under 1 GB.
"""

import argparse
import csv
import random
import tempfile
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from benchmarks.gauge import once
from tests.stack import Stack

HEADER = ("catalogNumber", "occurrenceID", "scientificName", "family", "recordedBy", "recordNumber", "eventDate")
HEADER += ("country", "stateProvince", "locality", "decimalLatitude", "decimalLongitude", "elevation", "Drawer")


def write_table(file: Path, count: int) -> None:
    chance = random.Random(count)
    words = ["".join(chance.choices("aeioulmnrstv", k=chance.randint(5, 9))) for _ in range(5000)]
    names = [f"{chance.choice(words).capitalize()} {chance.choice(words)} L." for _ in range(8000)]
    with file.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(HEADER)
        for number in range(count):
            family, person, state = (chance.choice(words[:300]).capitalize() for _ in range(3))
            day = f"{chance.randint(1900, 2020)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            point = [round(chance.uniform(-80, 80), 5) for _ in range(2)]
            gathering = [
                f"A. {person}",
                chance.randrange(9999),
                day,
                "Norway",
                state,
                " ".join(chance.sample(words, 8)),
            ]
            identity = [
                f"HB{number:07}",
                uuid.UUID(int=chance.getrandbits(128)),
                chance.choice(names),
                f"{family}aceae",
            ]
            writer.writerow([*identity, *gathering, *point, chance.randrange(999), chance.randrange(400)])


def measure(gateway: psutil.Process, name: str, count: int, work: Callable[[], object]) -> None:
    used = sum(gateway.cpu_times()[:2])
    seconds, gigabytes = once(work, gateway)
    cpu = sum(gateway.cpu_times()[:2]) - used
    megabytes = 1000 * gigabytes
    print(
        f"{name:14}{count:9,}{seconds:9.1f}{1e6 * seconds / count:11.0f}{1e6 * cpu / count:9.0f}{megabytes:9.0f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", type=int, default=500_000)
    parser.add_argument("--formats", nargs="+", default=["dwca"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, Stack(Path(work, "data")) as stack:
        client, gateway = stack.client, stack.service("gateway")

        def take_in(collection: str, file: Path, count: int) -> None:
            assert client.wait(client.start_import(collection, file)).result["created"] == count

        print(f"{'':14}{'records':>9}{'seconds':>9}{'µs/record':>11}{'CPU µs':>9}{'peak MB':>9}")
        for count in (arguments.records // 10, arguments.records):
            collection, file = client.put_collection(f"c{count}").name, Path(work, "table.csv")
            write_table(file, count)
            measure(gateway, "import", count, partial(take_in, collection, file, count))
            for form in arguments.formats:
                measure(gateway, f"export {form}", count, partial(client.export, collection, Path(work, "out"), form))


if __name__ == "__main__":
    main()
