"""Waves of tanks, and the bonus that rises with each round of them."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import Array, World, heading_of, vectors

from .declaration import pack

_ENTRY_MARGIN = 12


def on_border(world: World, fractions: Array, margin: float) -> Array:
    """Points just outside the screen, each a fraction of the way round it."""
    width, height = world.size + 2 * margin
    corners = np.cumsum([0, width, height, width, height])
    along = fractions * corners[-1]
    x = np.interp(along, corners, [0, width, width, 0, 0])
    y = np.interp(along, corners, [0, 0, height, height, 0])
    return vectors(x, y) - margin


@pack.system("start")
def begin(world: World) -> None:
    world.metrics.update(score=0, bonus=0, wave=0, stolen=0, tank_destroyed=0, player_hit=0)
    world.state["last_tank_seen"] = 0.0
    if not len(world.rows("tank")):
        _send_wave(world)


@pack.system("rules")
def send_waves(world: World) -> None:
    if len(world.rows("tank")):
        world.state["last_tank_seen"] = world.time
    elif world.time - world.state["last_tank_seen"] >= world.rules["wave_pause"]:
        _send_wave(world)


def _send_wave(world: World) -> None:
    rules = world.rules
    if not rules["waves"] or rules["wave_size"] < 1:
        return
    round_number, place = divmod(world.metrics["wave"], len(rules["waves"]))
    world.metrics["bonus"] = round_number * rules["round_bonus"]
    spot = on_border(world, world.chance("entry"), _ENTRY_MARGIN)
    variant, faster = rules["waves"][place], 1 + round_number * rules["round_speedup"]
    body = world.body_of(variant)
    world.spawn(
        variant,
        spot.repeat(int(rules["wave_size"]), axis=0),
        heading=heading_of(world.size / 2 - spot) % 360,
        **{name: body[name] * faster for name in ("max_speed", "turn_rate", "acceleration")},
    )
    world.emit("wave", variant=variant)
