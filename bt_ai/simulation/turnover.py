"""Entities' comings and goings at the end of a step, and what their trees do as they leave."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import numpy as np

from bt_ai import limits
from bt_ai.errors import TickError
from bt_ai.simulation import spawning
from bt_ai.world import motion

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run

_KEPT_DEPARTED = 2_000


def remove_and_add(run: Run) -> list[TickError]:
    """Carries out the world's removals and spawns, and tells the engines."""
    world, errors = run.world, []
    leaving = world.leaving()
    for population in run.groups.values() if len(leaving) else ():
        if len(ids := world.id[leaving[world["breed"][leaving] == population.number]]):
            errors += population.engine.remove(ids)
    for id, archetype in zip(
        world.id[leaving].tolist(), world["breed"][leaving].tolist(), strict=True
    ):
        run.handles.pop(id, None)
        run.given_keys.pop(id, None)
        run.passive.by_id.pop(id, None)
        run.departed[id] = world.templates[archetype].kind
    if len(run.departed) > 2 * _KEPT_DEPARTED:
        run.departed = dict(list(run.departed.items())[-_KEPT_DEPARTED:])
    newest = world.id[-1] if len(world) else 0
    if world.settle():
        motion.keep_inside(world)
        run.reindex()
        for population in run.groups.values():
            if len(population.members) and population.members[-1] > newest:
                errors += population.engine.add(population.members[population.members > newest])
        spawning.give_keys(run, world.id[world.id.searchsorted(newest, "right") :])
    return errors


def last_acts(run: Run) -> list[TickError]:
    """Runs urgent handlers, and the `on_exit` of those who leave. Either may remove more."""
    world, errors, stopped = run.world, [], np.empty(0, np.int64)
    for _ in range(limits.CHAINED_HOOKS):
        urgent = list(run.mail.from_packs())
        leaving = world.id[world.leaving()]
        for withdrawal in world.withdrawals:
            leaving = np.union1d(leaving, withdrawal.ids)
        if not urgent and len(leaving) == len(stopped):
            break
        for messages, population in itertools.product(urgent, run.groups.values()):
            errors += population.tell(messages)
        for population in run.groups.values():
            ids = np.setdiff1d(np.intersect1d(leaving, population.members), stopped)
            if len(ids) and population.program.acts_when_stopped:
                errors += population.stop(ids, is_recorded=False)
        errors += run.finish_hooks()
        stopped = leaving
    return errors
