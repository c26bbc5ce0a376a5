"""The middle of a step: who thinks, their thinking, and the carrying out of their orders."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from bt_ai.batches import FewOrders, OrderBatch
from bt_ai.errors import TickError
from bt_ai.simulation import slots
from bt_ai.simulation.population import Population
from bt_ai.world.geometry import Array, all_true, any_true, length

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run


def update_sleep(run: Run) -> None:
    world = run.world
    for population in run.in_play:
        if (sleep := population.archetype.sleep) is not None:
            rows = population.member_rows
            wakers = world.positions_of(world.ids_of(world.nearest(rows, sleep.kind)))
            reach = np.where(world["asleep"][rows], sleep.beyond, sleep.beyond + sleep.margin)
            is_awake = length(world.offset(rows, wakers)) <= reach
            if population.archetype.reads_keys:  # or the keys would go dead under a player
                is_awake |= world["piloted"][rows]
            world["asleep"][rows] = ~is_awake


def think_and_order(run: Run) -> list[TickError]:
    world, errors, resting = run.world, [], None
    present, asleep, piloted = world["present"], world["asleep"], world["piloted"]
    is_anyone_out = not all_true(present) or any_true(asleep) or any_true(piloted)
    for population in run.in_play:
        rows, archetype = population.member_rows, population.archetype
        if is_anyone_out:
            is_awake = (present > (asleep if archetype.reads_keys else asleep | piloted))[rows]
            if not all_true(is_awake):
                errors += _put_to_rest(population, rows[~is_awake])
                rows = rows[is_awake]
        if archetype.think_every > 1:
            resting = np.zeros(len(world), bool) if resting is None else resting
            wait = (world.id.take(rows) + world.tick) % archetype.think_every
            resting[rows], rows = wait, rows[wait == 0]
        errors += population.think(rows)
    errors += run.isolation.after_thinking()
    world.table.reset_passing(None if resting is None else (~resting).nonzero()[0])
    wishes: dict[str, list[OrderBatch | FewOrders]] = {name: [] for name in run.slot_names}
    run.mail.post()
    for population in run.in_play:
        errors += population.carry_out(wishes)
    for name, wished in wishes.items():
        slots.settle(world, name, wished, resting)
    return errors


def _put_to_rest(population: Population, rows: Array) -> list[TickError]:
    """Interrupts the trees of those who have just stopped ticking them."""
    world = population.world
    stopping = rows[world["thinks"][rows]]
    if not len(stopping):
        return []
    world["thinks"][stopping], world["branch"][stopping] = False, -1
    return population.stop(world.id[stopping])
