"""Cuts a finding down to a short run with few entities, in which it still comes about."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bt_ai.errors import Error
from bt_ai.hunt.invariants import NeverRule
from bt_ai.hunt.watching import WatchedRun
from bt_ai.language.scenario.spec import OBSTACLE, ScenarioSpec
from bt_ai.misbehaviour.findings import NEVER, Incident
from bt_ai.misbehaviour.signs import WINDOW_SECONDS, period_of
from bt_ai.simulation.simulation import Simulation, run_of
from bt_ai.testing.yaml_cases.start_snapshots import snapshot_for_a_test, start_from

_LEAD_SECONDS = 2
"""A case starts this long before the first sign, so that a cure has time to act."""
_MOST_TRIALS, _FEWEST_TRIALS, _TRIAL_TICKS = 24, 3, 5_000


@dataclass(frozen=True)
class Reproduction:
    """A way to bring a finding about: where to start, and whom to take out first."""

    finding: Incident
    seed: int
    snapshot: dict[str, Any] | None = None
    """None to start as the scenario does."""
    removed: tuple[int, ...] = ()

    @property
    def start(self) -> int:
        return int(self.snapshot["tick"]) if self.snapshot else 0


class Shrinker:
    """Replays a scenario with fewer entities and a later start, to make a finding's case small."""

    def __init__(self, spec: ScenarioSpec, engine: str, invariants: Sequence[NeverRule]) -> None:
        self.spec, self._engine, self._invariants = spec, engine, invariants

    def begin(self, case: Reproduction) -> WatchedRun:
        simulation = Simulation(lambda: self.spec, case.seed, self._engine)
        if case.snapshot:
            start_from(simulation, case.snapshot)
        run_of(simulation).remove(case.removed)
        return WatchedRun(simulation, self._invariants_of(case.finding))

    def shrink(self, finding: Incident, seed: int) -> Reproduction | None:
        """None if it does not come again even in the whole run."""
        whole = Reproduction(finding, seed)
        late = self._started_late(whole)
        if not (case := (late and self._confirmed(late)) or self._confirmed(whole)):
            return None
        case = self._thinned(case)
        if case.snapshot and case.removed:
            return (
                self._confirmed(Reproduction(case.finding, seed, _as_saved(self.begin(case))))
                or case
            )
        return case

    def _started_late(self, case: Reproduction) -> Reproduction | None:
        watched_for = 1 if case.finding.check in (NEVER, "error", "in-wall") else WINDOW_SECONDS + 1
        start = case.finding.tick - (watched_for + _LEAD_SECONDS) * period_of(self.spec.rate)
        if start <= 0:
            return None
        watched = self.begin(case)
        watched.play_to(start)
        try:
            return replace(case, snapshot=_as_saved(watched))
        except Error:  # the game holds something that a snapshot cannot
            return None

    def _thinned(self, case: Reproduction) -> Reproduction:
        """Tries to take out all the others, then each kind, then ever smaller parts of the rest."""
        world, finding = self.begin(case).run.world, case.finding
        # Taking out what an invariant counts would break it in a way that nothing could cure.
        parts = (part for each in self._invariants_of(finding) for part in each.expr.walk())
        kinds = {OBSTACLE, *(part.value for part in parts if part.type == "kind" and part.literal)}
        if not kinds <= {OBSTACLE, *self.spec.kinds()}:  # a group, such as allies
            return case
        kept = {
            finding.agent,
            *(id for kind in kinds for id in world.id[world.members(kind)].tolist()),
        }
        by_archetype: dict[int, list[int]] = {}
        # Farthest first, so that halving parts those who cannot matter from those who may.
        away = world.position - np.nan_to_num(world.positions_of([finding.agent]))
        rows = np.argsort(-np.hypot(*away.T), kind="stable")
        for id, archetype in zip(
            world.id[rows].tolist(), world["breed"][rows].tolist(), strict=True
        ):
            if id not in kept:
                by_archetype.setdefault(archetype, []).append(id)
        affordable = _TRIAL_TICKS // max(1, finding.tick - case.start)
        untried = [[id for ids in by_archetype.values() for id in ids]] if by_archetype else []
        for trial in range(min(_MOST_TRIALS, max(_FEWEST_TRIALS, affordable))):
            if not untried:
                break
            ids = untried.pop(0)
            if thinner := self._confirmed(replace(case, removed=(*case.removed, *ids))):
                case = thinner
            elif trial == 0 and len(by_archetype) > 1:
                untried += by_archetype.values()
            elif len(ids) > 1:
                half = math.ceil(len(ids) / 2)
                untried += [ids[:half], ids[half:]]
            untried.sort(key=len, reverse=True)
        return case

    def _confirmed(self, case: Reproduction) -> Reproduction | None:
        """The case with the finding as it now comes, if it still does."""
        wanted, seen = case.finding, 0
        # These could be brought about afresh by what was taken out, so must come just as before.
        is_exact = wanted.check in (NEVER, "error")
        try:
            watched = self.begin(case)
        except Error:  # the game cannot do without what was taken out
            return None
        while watched.simulation.tick < wanted.tick and watched.can_go_on:
            watched.step()
            for each in watched.findings[seen:]:
                is_as_before = (each.agent, each.tick) == (wanted.agent, wanted.tick)
                if each.group == wanted.group and (is_as_before or not is_exact):
                    return replace(case, finding=each)
            seen = len(watched.findings)
        return None

    def _invariants_of(self, finding: Incident) -> list[NeverRule]:
        is_never = finding.check == NEVER
        return [each for each in self._invariants if is_never and each.text == finding.cause]


def _as_saved(watched: WatchedRun) -> dict[str, Any]:
    """A snapshot as a test will read it back."""
    saved: dict[str, Any] = json.loads(json.dumps(snapshot_for_a_test(watched.run)))
    return saved
