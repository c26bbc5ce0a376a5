"""How much of their time each kind's agents spend in each branch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from bt_ai.language.agent.spec import branch_indices, deciding_node
from bt_ai.runtime.trace import RUNNING, SUCCESS
from bt_ai.simulation.run import Run
from bt_ai.world.geometry import Array


class BranchTime:
    """Counts the time that each kind's agents spend in each branch, from when it is made.

    The trees must not be reloaded meanwhile.
    """

    def __init__(self, run: Run, also: Mapping[str, Iterable[int]] | None = None) -> None:
        """`also` are, for some archetypes, further nodes of which to tell if they were entered."""
        self._run = run
        self._ticks: dict[str, Array] = {}
        self._entered: dict[str, set[int]] = {name: set() for name in run.groups}
        self._unseen: dict[str, set[int]] = {}
        for name, population in run.groups.items():
            root = deciding_node(population.spec.nodes)
            # Only one that runs all its children can get past a branch within a tick.
            told_by_branch = () if root.description.stand_in else root.children
            self._unseen[name] = {*root.children, *(also or {}).get(name, ())} - {*told_by_branch}
        run.watchers.append(self._count)

    def _count(self, run: Run) -> None:
        for name, population in run.groups.items():
            if len(population.members):
                places = run.world["branch"][run.world.rows_of(population.members)] + 1
                counts = np.bincount(
                    places, minlength=len(branch_indices(population.spec.nodes)) + 1
                )
                self._ticks[name] = self._ticks.get(name, 0) + counts
                for node in list(self._unseen[name]):
                    outcomes = population.engine.outcomes(node)
                    if len(outcomes[RUNNING]) or len(outcomes[SUCCESS]):
                        self._unseen[name].remove(node)
                        self._entered[name].add(node)

    def entered(self) -> dict[str, set[int]]:
        """For each archetype that has been in play, the nodes that ever ran or succeeded."""
        found = {}
        for name, counts in self._ticks.items():
            children = branch_indices(self._run.groups[name].spec.nodes)
            found[name] = self._entered[name] | {children[n] for n in np.flatnonzero(counts[1:])}
        return found

    def branches_entered(self) -> set[tuple[str, str]]:
        """Each as a kind and a name. One that is over within its tick may have no share of time."""
        specs = {name: population.spec for name, population in self._run.groups.items()}
        return {
            (specs[name].kind, specs[name].nodes[node].name)
            for name, nodes in self.entered().items()
            for node in nodes
        }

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
