"""The whole read beside RapidOCR's defaults, which only produce text. Each runs in its own process, start-up included.

python -m benchmarks.read_speed IMAGE_FOLDER... [--every N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pyvips

from benchmarks import baselines
from benchmarks.gauge import PeakMemory
from vasculum_cli.batch import find_files

VASCULUM = [sys.executable, "-m", "vasculum_cli", "read", "--format", "jsonl"]
RAPIDOCR = baselines.command("rapidocr")


def measure(name: str, command: list[str], files: list[Path]) -> float:
    """Prints a row of the table, and returns images a second."""
    started, before = time.perf_counter(), sum(os.times()[2:4])
    process = psutil.Popen([*command, *map(str, files)], stdout=subprocess.DEVNULL)
    with PeakMemory(process) as memory:
        process.communicate()
    if process.returncode:
        sys.exit(f"{name} failed.")
    seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - before
    peak = 1000 * memory.gigabytes
    print(f"{name:32}{len(files):7}{seconds:9.1f}{cpu:9.1f}{len(files) / seconds:10.2f}{peak:9.0f}", flush=True)
    return len(files) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth image")
    arguments = parser.parse_args()
    files = find_files(arguments.folders)[:: arguments.every]
    subprocess.run([*VASCULUM, str(files[0])], stdout=subprocess.DEVNULL, check=True)  # prepares the models once
    print(f"{'':32}{'images':>7}{'seconds':>9}{'CPU s':>9}{'images/s':>10}{'peak MB':>9}")
    ours, theirs = measure("vasculum read", VASCULUM, files), measure("RapidOCR", RAPIDOCR, files)
    measure("vasculum read, one image", VASCULUM, files[:1])
    measure("RapidOCR, one image", RAPIDOCR, files[:1])
    with tempfile.TemporaryDirectory() as folder:
        scan = Path(folder, "scan.jpg")
        pyvips.Image.thumbnail(str(files[0]), 6660, height=10000, size="force").colourspace("srgb").jpegsave(str(scan))
        measure("vasculum read, 10000x6660 scan", VASCULUM, [scan])
    print(f"Throughput: {ours / theirs:.1f} times RapidOCR's")


if __name__ == "__main__":
    main()
