"""How much of their time each kind's agents spend in each branch."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from bt_ai.language.agent.spec import branch_indices
from bt_ai.simulation.run import Run


class BranchTime:
    """Counts from when it is made. The trees must not be reloaded meanwhile."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._ticks: dict[str, Any] = {}
        run.watchers.append(self._count)

    def _count(self, run: Run) -> None:
        for name, population in run.groups.items():
            if len(population.members):
                places = run.world["branch"][run.world.rows_of(population.members)] + 1
                counts = np.bincount(
                    places, minlength=len(branch_indices(population.spec.nodes)) + 1
                )
                self._ticks[name] = self._ticks.get(name, 0) + counts

    def shares(self) -> dict[str, dict[str, float]]:
        by_kind: dict[str, Counter[str]] = {}
        for name, counts in self._ticks.items():
            spec = self._run.groups[name].spec
            tally = by_kind.setdefault(spec.kind, Counter())
            for child, count in zip(branch_indices(spec.nodes), counts[1:].tolist(), strict=True):
                tally[spec.nodes[child].name] += count
            tally.update({"(none)": int(counts[0])} if counts[0] else {})
        return {
            kind: {branch: float(f"{count / tally.total():.4g}") for branch, count in tally.items()}
            for kind, tally in by_kind.items()
        }
