"""The process that plays a sweep's runs: a plan and then jobs come in, as lines of JSON.

It ends as soon as its input does, so it never outlives the process that started it.
"""

from __future__ import annotations

import dataclasses
import json
import os
import queue
import shutil
import signal
import sys
import threading
from collections.abc import Iterable
from numbers import Real
from pathlib import Path, PurePosixPath, PureWindowsPath

from bt_ai import instruments
from bt_ai.authoring.offered import import_leaves
from bt_ai.errors import Error, UsageError
from bt_ai.language.text import tidy
from bt_ai.simulation.simulation import Simulation, run_of
from bt_ai.sweep.plan import Plan, installed_hash, is_file, typed
from bt_ai.sweep.rows import Result


class Player:
    """With a `mirror`, it works on copies of the plan's files in that folder."""

    def __init__(self, plan: Plan, mirror: str) -> None:
        self._plan, self._mirror = plan, mirror
        self._yaml = {self._here(file): text for file, text in plan.yaml.items()}
        self._python = {self._here(f): text.encode("latin-1") for f, text in plan.python.items()}
        self._folder = self._here(plan.folder)
        self._is_checked = not mirror
        if mirror:
            self._folder.mkdir(parents=True, exist_ok=True)
            files = {file: text.encode("utf-8") for file, text in self._yaml.items()}
            for file, data in (files | self._python).items():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
        os.chdir(self._folder)
        # A designer may go on editing while the sweep runs.
        instruments.current.set(instruments.Instruments(lambda p, text: self._yaml.get(p, text)))

    def play(self, point: dict[str, str], seed: int) -> Result:
        sim = None
        try:
            sim = self._load(point, seed)
            sim.step(self._plan.ticks)
            numbers = {k: v for k, v in sim.metrics.items() if isinstance(v, Real)}
            metrics = {k: int(v) if isinstance(v, int) else float(v) for k, v in numbers.items()}
            return Result(sim.tick, sim.over, sim.digest(), metrics)
        except Exception as error:
            text = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
            text = text.replace(f"{self._folder}{os.sep}", "").replace(self._mirror, "")
            return Result(sim.tick if sim else 0, error=text)

    def _load(self, point: dict[str, str], seed: int) -> Simulation:
        plan = self._plan
        for file, data in self._python.items():
            if file.read_bytes() != data:
                raise UsageError(f"{file} was changed during the sweep. Run the sweep again.")
        places = [(self._here(at) if is_file(at) else at, name) for at, name in plan.leaves]
        sim = Simulation.load(
            self._here(plan.scenario),
            seed=seed,
            engine=plan.engine,
            set=typed(plan.settings | point),
            leaves=import_leaves(f"{at}:{name}" if name else str(at) for at, name in places),
            allow_python=plan.allow_python,
        )
        if not self._is_checked:
            spec = run_of(sim).spec
            has_same_files = set(spec.sources.values()) == set(map(tidy, plan.yaml.values()))
            if not has_same_files or installed_hash(spec, self._python) != plan.installed:
                raise UsageError("a worker has another version of bt-ai or a pack. Install yours.")
            self._is_checked = True
        return sim

    def _here(self, path: str) -> Path:
        if not self._mirror:
            return Path(path)
        pure = PurePosixPath(path) if path.startswith("/") else PureWindowsPath(path)
        return Path(self._mirror, "".join(filter(str.isalnum, pure.drive)), *pure.parts[1:])


def _listen(lines: Iterable[str], waiting: queue.SimpleQueue[str], mirror: str) -> None:
    for line in lines:
        waiting.put(line)
    if mirror:
        shutil.rmtree(mirror, ignore_errors=True)  # whoever would have done it has been killed
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The streams are taken aside, so that a leaf which prints or reads cannot disturb them.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    waiting: queue.SimpleQueue[str] = queue.SimpleQueue()
    plan, mirror = json.loads(requests.readline() or sys.exit())
    player = Player(Plan(**plan), mirror)
    threading.Thread(target=_listen, args=(requests, waiting, mirror), daemon=True).start()
    while True:
        point, seed = json.loads(waiting.get())
        result = player.play(dict(point), seed)
        sys.stdout.flush()
        print(json.dumps(dataclasses.asdict(result)), file=answers, flush=True)


if __name__ == "__main__":
    main()
