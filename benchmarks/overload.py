"""Offers twice the sheets a second that a new installation can store, and shows replies and memory as time goes by.

python -m benchmarks.overload [--minutes 5]

Memory should stay flat, the excess should get 503 at once, and every sheet that was acknowledged should be there.
"""

import argparse
import itertools
import statistics
import tempfile
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.gauge import PeakMemory
from tests.stack import Stack, sheet

_SHEETS, _TRIAL, _LINES = 16, 40, 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=5)
    span = 60 * parser.parse_args().minutes / _LINES
    images = itertools.cycle([sheet(seed, 3000) for seed in range(_SHEETS)])
    replies: list[tuple[int, float]] = []
    with tempfile.TemporaryDirectory() as data, Stack(Path(data), encoder="") as stack:
        stack.client.put_collection("c")
        unlimited = httpx.Limits(max_connections=None)
        http = httpx.Client(base_url=stack.url, headers=stack.http.headers, timeout=300, limits=unlimited)

        def put(image: bytes) -> None:
            started, name = time.perf_counter(), uuid.uuid4()
            reply = http.put(f"/v1/collections/c/specimens/{name}", files={"file": image + name.bytes})
            replies.append((reply.status_code, time.perf_counter() - started))

        with ThreadPoolExecutor(8) as pool:
            started = time.perf_counter()
            list(pool.map(put, itertools.islice(images, _TRIAL)))
            rate = _TRIAL / (time.perf_counter() - started)
        print(f"Sustainable: {rate:.2f} sheets a second. Offered: {2 * rate:.2f}\n")
        print(f"{'seconds':>8}{'peak MB':>9}  replies by status: count, median seconds")
        with ThreadPoolExecutor(256) as pool:
            sent, started = [], time.perf_counter()
            for line in range(1, _LINES + 1):
                seen = len(replies)
                with PeakMemory(stack.processes()[0]) as memory:
                    while (due := len(sent) / (2 * rate)) < line * span:
                        time.sleep(max(0, started + due - time.perf_counter()))
                        sent.append(pool.submit(put, next(images)))
                print(f"{line * span:8.0f}{1000 * memory.gigabytes:9.0f}  {_summary(replies[seen:])}", flush=True)
        failures = Counter(type(error).__name__ for each in sent if (error := each.exception()))
        acknowledged = sum(status == 200 for status, _ in replies)
        print(
            f"\nAcknowledged {acknowledged}, stored {stack.client.collection('c').specimens}, no reply {dict(failures)}"
        )


def _summary(replies: list[tuple[int, float]]) -> str:
    times = {status: [seconds for code, seconds in replies if code == status] for status, _ in sorted(replies)}
    return "   ".join(f"{status}: {len(each)}, {statistics.median(each):.2f}" for status, each in times.items())


if __name__ == "__main__":
    main()
