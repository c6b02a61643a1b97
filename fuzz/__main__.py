"""Sends bad input to the project's parsers and to a gateway of its own, for a bounded time. Linux only.

Run it from the top of the checkout, with the `dev` and `fuzz` extras. Make each fault an ordinary test.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from fuzz import gateway
from fuzz.targets import TARGETS

_STAGES = ("mutation", "growth", "gateway")


def main() -> int:
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__)
    parser.add_argument("--stage", action="append", choices=_STAGES, help="by default all")
    parser.add_argument("--target", action="append", choices=TARGETS, help="a parser; by default all")
    parser.add_argument("--seconds", type=int, default=20, help="of mutation for each parser")
    parser.add_argument("--examples", type=int, default=30, help="random requests for each operation")
    parser.add_argument("--postgres", action="store_true", help="with the PostgreSQL of `make test-cluster`")
    asked = parser.parse_args()
    stages, names = asked.stage or _STAGES, asked.target or list(TARGETS)
    folder = Path(tempfile.mkdtemp(prefix="vasculum-fuzz-"))
    for name in [name for name in os.environ if name.startswith("VASCULUM_") and name != "VASCULUM_MODEL_DIR"]:
        del os.environ[name]  # no installation, database or model server of the developer's is touched
    os.environ["VASCULUM_DATA_DIR"] = str(folder)
    passed = []
    if "mutation" in stages:
        passed += [_mutate(name, folder / name, asked.seconds) for name in names]
    if "growth" in stages:
        passed.append(not subprocess.run([sys.executable, "-m", "fuzz.growth", *names]).returncode)
    if "gateway" in stages:
        passed.append(gateway.run(folder / "gateway", asked.examples, asked.postgres))
    print(f"{'No fault was' if all(passed) else 'Faults were'} found. Logs and failing inputs are in {folder}.")
    return not all(passed)


def _mutate(name: str, folder: Path, seconds: int) -> bool:
    limits = [f"-max_total_time={seconds}", "-timeout=20", "-rss_limit_mb=1500", "-max_len=2000"]
    folder.mkdir()
    with (folder / "log").open("wb") as log:
        ended = subprocess.run([sys.executable, "-m", "fuzz.mutation", name, folder, *limits], stdout=log, stderr=log)
    faults = sorted(file.name for file in folder.glob("fault-*"))
    print(f"{name}:", (folder / "log").read_text("utf-8", "replace").splitlines()[-1], *faults, flush=True)
    return not faults and not ended.returncode


if __name__ == "__main__":
    sys.exit(main())
