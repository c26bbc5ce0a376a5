"""Whom a scenario's `count` counts: those of a kind, near a point or in a branch."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.language.agent.spec import branch_wrappers
from bt_ai.language.diagnostics import suggest
from bt_ai.language.yaml.literals import as_declared
from bt_ai.world.geometry import Array, length

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run


def matching(run: Run, kind: str, within: float, of: Any, branch: str) -> Array:
    """Their rows."""
    world, rows = run.world, run.world.rows(kind)
    if within < np.inf:
        if of is None:
            raise ValueError("count() needs of=(x, y) to go with 'within'")
        rows = rows[length(world.offset(rows, np.array(of))) <= within]
    if not branch:
        return rows
    groups = [
        population
        for population in run.groups.values()
        if kind in (population.spec.kind, population.spec.name)
    ]
    names = [(g, place, name) for g in groups for place, name in enumerate(g.branches())]
    # A name that only wraps the deciding node was the one branch of such a tree in 0.1.
    wrappers = [(g, name) for g in groups for name in branch_wrappers(g.spec.nodes)]
    names += [
        (g, n, name)
        for g, name in wrappers
        if name not in g.branches()
        for n in range(len(g.branches()))
    ]
    known = [name for _, _, name in names]
    if (branch := as_declared(branch, known)) not in known:
        raise ValueError(f"'{kind}' has no branch '{branch}'. {suggest(branch, known)}")
    archetypes, places = world["breed"][rows], world["branch"][rows]
    matches = [(archetypes == g.number) & (places == n) for g, n, name in names if name == branch]
    return rows.compress(np.any(matches, axis=0))
