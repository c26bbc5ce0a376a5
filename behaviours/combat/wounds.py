"""Health, death and respawning."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, Numbers, World

from .damage import DAMAGE, HEALING
from .declaration import HITS, pack
from .tables import table

_NAMED_COLOURS = {
    "red": 0xFF4D5E, "blue": 0x4D9DFF, "green": 0x4DD97A, "yellow": 0xF2E24D, "orange": 0xFFA94D,
    "purple": 0xB07CFF, "pink": 0xFF7AE0, "white": 0xF0F3FF,
}  # fmt: skip
_OTHER_COLOURS = (0xFF8A5C, 0x5CD0FF, 0xC6F25D, 0xD98CFF, 0x5DF2C6, 0xD9A38A)


def _one_health(world: World, row: int) -> float:
    return float(world["health"].item(row))


@pack.sense(scalar=_one_health)
def health(world: World, rows: Array) -> Numbers:
    """What is left of its `max_health`. Another's is a field, as in `target.health`."""
    return world["health"][rows]


@pack.system("prepare")
def respawn(world: World) -> None:
    due = (world["died_at"] + world["respawn_time"] <= world.time + 1e-9).nonzero()[0]
    if len(due):
        world["present"][due], world["died_at"][due] = True, np.nan
        world["health"][due] = world["max_health"][due]
        world.position[due], world.heading[due] = (
            world["spawn_point"][due],
            world["spawn_heading"][due],
        )
        world.emit("respawned", due)
    np.minimum(world["health"], world["max_health"], out=world["health"])
    _show(world)


def _show(world: World) -> None:
    is_mortal = (world["max_health"] < np.inf) & (world["max_health"] > 0)
    world["health_share"][:] = np.nan
    np.divide(world["health"], world["max_health"], out=world["health_share"], where=is_mortal)
    colours = [
        _NAMED_COLOURS.get(word.lower(), _OTHER_COLOURS[number % len(_OTHER_COLOURS)])
        for number, word in enumerate(world.words)
    ]
    world["team_colour"][:] = np.array([-1, *colours]).take(world["team"], mode="clip")


def _taken(world: World, key: str, width: int) -> tuple[Array, Array]:
    """Empties a table. Gives the rows that it is about, and its entries for those in play.

    They are sorted, so that their sums do not depend on who thought first.
    """
    entries = table(world, key, width)
    world.state.pop(key, None)
    entries = entries[np.lexsort(entries.T[::-1])]
    rows = world.rows_of(entries[:, 0].astype(np.int64))
    in_play = np.append(world["present"], False).take(rows)
    return rows[in_play], entries[in_play]


@pack.system("rules")
def settle_wounds(world: World) -> None:
    """Sums the tick's damage and healing, and only then sees who has died."""
    world.state.pop(HITS, None)
    if DAMAGE not in world.state and HEALING not in world.state and (world["health"] > 0).all():
        return
    (victims, blows), (patients, cures) = _taken(world, DAMAGE, 5), _taken(world, HEALING, 2)
    change = np.bincount(patients, cures[:, 1], len(world)) - np.bincount(
        victims, blows[:, 2], len(world)
    )
    left = np.minimum(world["health"] + change, world["max_health"])
    # Ten blows of 0.1 kill one with a health of 1, whatever rounding leaves.
    world["health"][:] = np.where(left > 1e-9, left, 0)
    attackers = blows[:, 1].astype(np.int64)
    world.send("hit", victims, blows[:, 2], attackers, blows[:, 3:])
    world.state[HITS] = blows[victims != world.rows_of(attackers)][:, [0, 1, 3, 4]]
    _kill(world, np.flatnonzero((world["health"] <= 0) & world["present"]), victims, blows)
    _show(world)


def _kill(world: World, dead: Array, victims: Array, blows: Array) -> None:
    """The killer is the one who dealt the tick's heaviest blow; of two, the lower id."""
    if not len(dead):
        return
    order = np.lexsort((-blows[:, 2], victims))
    hit, first = np.unique(victims[order], return_index=True)
    fatal = np.tile([0, 0, 0, np.nan, np.nan], (len(world), 1))
    fatal[hit] = blows[order[first]]
    killers = fatal[dead, 1].astype(np.int64)
    world.emit("killed", dead, by=killers)
    world.send("killed", dead, fatal[dead, 2], killers, fatal[dead, 3:], at_once=True)
    returns = world["respawn_time"][dead] < np.inf
    world.remove(dead[~returns])
    world.withdraw(dead[returns], died_at=world.time)
