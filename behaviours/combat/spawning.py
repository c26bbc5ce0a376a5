"""`spawn` and `despawn`: adding entities to the world, and taking them out."""

from __future__ import annotations

import math
from typing import Any

from bt_ai.packs import SELF, Array, Entities, Numbers, Points, SpawnRequest, World

from .declaration import pack


@pack.order(instant=True, takes_item=True)
def spawn(
    world: World,
    rows: Array,
    agent: str = "",
    kind: str = "",
    count: Numbers = 1,
    at: Points = SELF,
    area: Any = None,
    spread: Numbers = 0,
    ring: Numbers = 0,
    heading: Numbers = math.nan,
    speed: Numbers = math.nan,
    blackboard: Any = None,
    body: Any = None,
) -> None:
    """Add the entities of a spawn item at the end of the step, and succeed.

    They are at the spawner and on its team, unless the item or their file says otherwise. Its
    values are expressions, but for `params`, `look`, `think_every` and `sleep`.
    """
    keys, fields = dict(blackboard or ()), dict(body or ())
    for n, row in enumerate(rows.tolist()):
        team = world.word_of(world["team"][row])
        request = SpawnRequest(
            spawner=int(world.id[row]),
            item=agent or kind,
            count=int(max(count[n], 0)),
            at=(float(at[n, 0]), float(at[n, 1])),
            area=area,
            spread=max(float(spread[n]), 0),
            ring=max(float(ring[n]), 0),
            heading=float(heading[n]) if math.isfinite(heading[n]) else None,
            speed=float(speed[n]) if math.isfinite(speed[n]) else None,
            blackboard=keys,
            body=fields,
            inherited={"team": team} if team else {},
        )
        world.request_spawn(request)


@pack.order(instant=True)
def despawn(world: World, rows: Array, target: Entities = SELF) -> None:
    """Remove an entity for good at the end of the step, and succeed. It is not `killed`."""
    leaving = world.rows_of(target)
    world.remove(leaving[leaving >= 0])
