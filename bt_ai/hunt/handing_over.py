"""Writes a shrunk case as a failing YAML test, and a recording that opens where it goes wrong."""

from __future__ import annotations

import dataclasses
import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

from bt_ai.authoring.case_files import find_near
from bt_ai.capture.simulation_target import SimulationTarget
from bt_ai.capture.simulations import scene_of
from bt_ai.hunt.shrinking import Reproduction, Shrinker
from bt_ai.language.scenario.settings import SettingText
from bt_ai.misbehaviour.findings import NEVER, SLEEP, Incident
from bt_ai.misbehaviour.signs import period_of
from bt_ai.outputs import HUNT_TEST, SNAPSHOT, writing
from bt_ai.recording import store
from bt_ai.recording.history import History
from bt_ai.sweep.plan import SweepPlan, is_python_file
from bt_ai.testing.yaml_cases.writing import flow, path_from, plain_text, setting_value

_RECORDED_SECONDS = 6
_RECORDING_BYTES = 64_000_000
_RULES = {
    "stuck": "{kind} is never stuck at {node}",
    "dither": "{kind} never dithers at {node}",
    "jitter": "{kind} never jitters at {node}",
    "in-wall": "{kind} is never in a wall",
    "error": "{kind} raises no error",
    NEVER: "{kind} never has {cause}",
}


class Evidence(NamedTuple):
    """The files written for one finding, and what was learnt in playing it again."""

    test: Path
    recording: Path
    start: int
    entities: int
    why: str


class EvidenceWriter:
    """Writes the files of one hunt into a folder, under names that the next hunt will use again."""

    def __init__(self, plan: SweepPlan, scenario: str, shrinker: Shrinker, folder: Path) -> None:
        self._plan, self._scenario, self._shrinker, self._folder = plan, scenario, shrinker, folder
        self._names: set[str] = set()

    def write(self, case: Reproduction) -> Evidence:
        self._folder.mkdir(parents=True, exist_ok=True)
        name = self._name_for(case.finding)
        test, recording = self._folder / f"test_{name}.yaml", self._folder / f"{name}.btr"
        entities, why, has_agent = self._record(case, recording)
        with writing(test, HUNT_TEST) as file:
            if case.snapshot:
                with writing(test.with_suffix(".json"), SNAPSHOT) as snapshot:
                    snapshot.write(json.dumps(case.snapshot).encode("utf-8"))
            file.write(self._test_text(case, test, has_agent).encode("utf-8"))
        return Evidence(test, recording, case.start, entities, why)

    def _name_for(self, finding: Incident) -> str:
        detail = finding.cause if finding.check == NEVER or finding.cause == SLEEP else finding.node
        words = f"{self._plan.name} {finding.check} {finding.kind} {detail}".lower()
        name = stem = "_".join(re.findall(r"[^\W_]+", words))[:60]
        while name in self._names:
            name = f"{stem}_{len([n for n in self._names if n.startswith(stem)]) + 1}"
        self._names.add(name)
        return name

    def _record(self, case: Reproduction, path: Path) -> tuple[int, str, bool]:
        """Also how many entities it starts with, the agent's `why`, and whether it starts there."""
        finding, watched = case.finding, self._shrinker.begin(case)
        run, period = watched.run, period_of(watched.run.world.rate)
        entities, has_agent = (
            len(run.world),
            bool(finding.agent and run.entity(finding.agent).alive),
        )
        watched.play_to(finding.tick - _RECORDED_SECONDS * period)
        scene, history, why = scene_of(run), History(), ""
        about = {"open at tick": str(finding.tick), "open on agent": str(finding.agent or "")}
        target = SimulationTarget(run, dataclasses.replace(scene, about={**scene.about, **about}))
        target.capture.watched = {finding.agent}
        history.add(target.frame())
        while run.world.tick < finding.tick + period // 2 and watched.can_go_on:
            watched.step()
            is_now = run.world.tick == finding.tick
            history.add(target.frame([f"{finding.check}: {finding.words}"] if is_now else ()))
            history.shrink(_RECORDING_BYTES)
            if is_now and finding.agent and run.entity(finding.agent).alive:
                why = run.entity(finding.agent).why()
        store.save(history, path)
        return entities, why, has_agent

    def _test_text(self, case: Reproduction, path: Path, has_agent: bool) -> str:
        finding, plan, folder = case.finding, self._plan, path.parent
        title = _RULES[finding.check].format(
            **finding._asdict() | {"kind": finding.kind or "the game"}
        )
        found = f"Found with seed {case.seed} at tick {finding.tick}: {finding.words}"
        lines = ["# Written by bt-ai hunt. It fails until the fault is mended."]
        lines += [f"test: {plain_text(title)}", f"doc: {plain_text(found)}"]
        is_bundled = not Path(self._scenario).exists()
        stage = self._scenario if is_bundled else _as_named(plan.scenario, folder)
        lines.append(f"stage: {plain_text(stage)}")
        if modules := [_as_named(_file_of(place), folder) for place, _ in plan.leaves]:
            lines.append(f"leaves: {flow(list(dict.fromkeys(modules)))}")
        if settings := {
            key: setting_value(SettingText(value)) for key, value in plan.settings.items()
        }:
            lines.append(f"set: {flow(settings)}")
        lines.append(f"seeds: [{case.seed}]")
        if case.snapshot:
            lines.append(f"snapshot: {plain_text(path.with_suffix('.json').name)}")
        if case.removed:
            lines.append(f"remove: {flow(sorted(case.removed))}")
        # An id is only sure to mean the same after an edit if it comes from a snapshot.
        who = str(finding.agent) if case.snapshot and has_agent else f"every {finding.kind}"
        who = who if finding.agent and finding.check != "error" else "stage"
        claim = f"misbehaves: {finding.check}"
        if finding.check == NEVER:
            claim = f"check: {json.dumps(finding.cause, ensure_ascii=False)}"
        lines.append(f"never: {{who: {who if who.isdecimal() else plain_text(who)}, {claim}}}")
        # A second more, so that putting the fault off for a moment does not pass for a cure.
        lines.append(
            f"after: {finding.tick - case.start + period_of(self._shrinker.spec.rate)} ticks"
        )
        return "\n".join([*lines, ""])


def _file_of(place: str) -> str:
    return place if is_python_file(place) else str(sys.modules[place].__file__)


def _as_named(file: str, folder: Path) -> str:
    """From the working folder if the test finds it so, since that survives moving the test."""
    short = path_from(file, Path.cwd())
    is_found = find_near(short, folder.resolve()).is_absolute() and not short.startswith("..")
    is_same = is_found and find_near(short, folder.resolve()).resolve() == Path(file).resolve()
    return short if is_same else path_from(file, folder)
