"""The keyboard as senses and a leaf, so that a tree says what a person's keys do."""

from __future__ import annotations

import dataclasses

import numpy as np

from bt_ai.packs import (
    DOWN,
    FIRE,
    LEFT,
    RIGHT,
    UP,
    Array,
    Explained,
    Flags,
    Numbers,
    Pack,
    Points,
    World,
    scaled,
    steer,
    unit,
    vectors,
)

from .. import steering

__all__ = ["pack"]

pack = Pack(
    "controls",
    doc="Lets a person take an agent over in the debugger. Its tree goes on, and reads the keys.",
    requires=[steering.pack],
    reads_keys=True,
)


def _held(world: World, rows: Array, key: int) -> Array:
    held: Array = (world["keys"][rows] & key > 0) & world["piloted"][rows]
    return held


@pack.sense
def piloted(world: World, rows: Array) -> Flags:
    """Whether a person has taken it over."""
    taken = world["piloted"][rows]
    return Explained(taken, lambda n: "" if taken[n] else "nobody has taken it over")


# So that a test of a playable agent's own decisions needs no stub for it.
pack.leaves["piloted"] = dataclasses.replace(pack.leaves["piloted"], false_without_world=True)


@pack.sense
def fire_held(world: World, rows: Array) -> Flags:
    """Whether that person is holding the fire key."""
    return _held(world, rows, FIRE)


@pack.sense
def key_direction(world: World, rows: Array) -> Points:
    """A vector of length 1 the way that the held keys point, or (0, 0)."""
    x, y = (
        _held(world, rows, more).astype(float) - _held(world, rows, less)
        for more, less in ((RIGHT, LEFT), (DOWN, UP))
    )
    return unit(vectors(x, y))


@pack.order()
def move_by_keys(world: World, rows: Array, speed: Numbers = 1) -> None:
    """Go the way that the held keys point, or brake if there are none. Keeps running."""
    pace = np.maximum(speed, 0) * world["max_speed"][rows]
    steer(world, rows, scaled(key_direction(world, rows), pace))
