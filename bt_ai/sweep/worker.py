"""The loop of a process that plays runs: a plan and then jobs come in, as lines of JSON.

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
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath, PureWindowsPath

from bt_ai.authoring.offered import import_leaves
from bt_ai.errors import Error, UsageError
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.diagnostics import Report
from bt_ai.language.scenario.reader import load_scenario
from bt_ai.language.scenario.settings import apply_settings
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.simulation.simulation import Simulation
from bt_ai.sweep.inputs import InputLog
from bt_ai.sweep.plan import SweepPlan, installed_hash, is_python_file, typed
from bt_ai.sweep.rows import Result

RunPlayer = Callable[[Simulation, SweepPlan], Result]
"""Plays a simulation that has just been loaded, and says what came of it."""


class Workspace:
    """Loads and plays a sweep's runs in a worker process.

    With a `mirror`, it works on copies of the files in that folder.
    """

    def __init__(self, plan: SweepPlan, mirror: str) -> None:
        self._plan, self._mirror = plan, mirror
        self._files = {self._here(f): text.encode("latin-1") for f, text in plan.files.items()}
        self._folder = self._here(plan.folder)
        if mirror:
            self._folder.mkdir(parents=True, exist_ok=True)
            files = {self._here(file): text.encode("utf-8") for file, text in plan.yaml.items()}
            for file, data in (files | self._files).items():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
        os.chdir(self._folder)
        # Last, so that a user's own random.py or yaml.py is not imported for the real one.
        sys.path += [str(self._here(folder)) for folder in plan.search_path]
        self._log = InputLog(self._folder, mirror)

    def result_of(self, player: RunPlayer, point: dict[str, str], seed: int) -> Result:
        sim = None
        try:
            sim = self._load(point, seed)
            return dataclasses.replace(player(sim, self._plan), inputs=dict(self._log.inputs))
        except Exception as error:
            text = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
            text = text.replace(f"{self._folder}{os.sep}", "").replace(self._mirror, "")
            return Result(sim.tick if sim else 0, error=text)

    def _load(self, point: dict[str, str], seed: int) -> Simulation:
        report = Report()
        spec = apply_settings(self._scenario, typed(self._plan.settings | point), report)
        report.raise_errors()
        return Simulation(lambda: spec, seed, self._plan.engine)

    @cached_property
    def _scenario(self) -> ScenarioSpec:
        """Read once, so that a designer may go on editing while the sweep runs."""
        plan = self._plan
        places = [(self._here(at) if is_python_file(at) else at, name) for at, name in plan.leaves]
        leaves = import_leaves(f"{at}:{name}" if name else str(at) for at, name in places)
        spec = load_scenario(self._here(plan.scenario), LoadOptions(leaves, plan.allow_python))
        needed = [self._here(file) for file in plan.needed]
        with self._log.paused():
            is_as_planned = (
                set(spec.sources.values()) == set(plan.yaml.values())
                and all(file.read_bytes() == self._files[file] for file in needed)
                and installed_hash(spec, self._files) == plan.installed
            )
        if not is_as_planned and self._mirror:
            raise UsageError("a worker has another version of bt-ai or of a pack. Install yours.")
        if not is_as_planned:
            raise UsageError("a file has changed since the sweep began. Run the sweep again.")
        return spec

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


def serve(player: RunPlayer) -> None:
    """Answers jobs until the input ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The streams are taken aside, so that a leaf which prints or reads cannot disturb them.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    waiting: queue.SimpleQueue[str] = queue.SimpleQueue()
    plan, mirror = json.loads(requests.readline() or sys.exit())
    workspace = Workspace(SweepPlan(**plan), mirror)
    threading.Thread(target=_listen, args=(requests, waiting, mirror), daemon=True).start()
    while True:
        point, seed = json.loads(waiting.get())
        result = workspace.result_of(player, dict(point), seed)
        sys.stdout.flush()
        print(json.dumps(dataclasses.asdict(result)), file=answers, flush=True)
