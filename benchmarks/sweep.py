"""A sweep on two processes against one, start-up included. The aim is 1.7 times or more.

python benchmarks/sweep.py [SEEDS]

It needs two idle cores.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3
SWEEP = ["sweep", "ripoff", "--grid", "tank.attack_radius=90,140", "--ticks", "1200", "--fresh"]


def run(jobs, seeds, folder):
    words = [sys.executable, "-m", "bt_ai", *SWEEP, "--seeds", seeds, "--jobs", str(jobs)]
    started = time.perf_counter()
    subprocess.run([*words, "--csv", f"{jobs}.csv"], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def main(seeds="16"):
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(ROUNDS):
            one, two = run(1, seeds, folder), run(2, seeds, folder)
            if Path(folder, "1.csv").read_bytes() != Path(folder, "2.csv").read_bytes():
                raise SystemExit("The rows differ.")
            ratios.append(one / two)
            print(f"one process {one:5.1f} s   two {two:5.1f} s   {one / two:.2f} x", flush=True)
    print(f"median {statistics.median(ratios):.2f} x, with the same rows")


if __name__ == "__main__":
    main(*sys.argv[1:])
