"""How soon the command starts, against importing numpy and PyYAML. The aim is under 3 times.

python benchmarks/startup.py

All are timed with their bytecode cached, as pip leaves an installed package.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 11
BT_AI = shutil.which("bt-ai", path=Path(sys.executable).parent) or "bt-ai"
COMMANDS = {
    "import numpy, yaml": [sys.executable, "-c", "import numpy, yaml"],
    "bt-ai --help": [BT_AI, "--help"],
    "bt-ai check ripoff/tank.yaml": [BT_AI, "check", "ripoff/tank.yaml"],
    "bt-ai check ripoff": [BT_AI, "check", "ripoff"],
}


def seconds(words):
    started = time.perf_counter()
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(PYTHONPYCACHEPREFIX=cache, PYTHONDONTWRITEBYTECODE="")
        # They take turns, so that a noisy moment falls on all alike. The first round fills caches.
        rounds = [[seconds(words) for words in COMMANDS.values()] for _ in range(ROUNDS + 1)][1:]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(COMMANDS, medians, strict=True):
        print(f"{name:32}{median * 1000:6.0f} ms{median / medians[0]:7.2f} x")


if __name__ == "__main__":
    main()
