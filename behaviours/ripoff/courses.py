"""Senses for vehicles that cannot turn sharply: how near two will pass, and how to circle one."""

from __future__ import annotations

import numpy as np

from bt_ai.packs import (
    Array,
    Entities,
    Numbers,
    Points,
    World,
    direction,
    dot,
    heading_of,
    length,
    scaled,
    turn,
)

from .declaration import pack


@pack.sense
def passing_distance(world: World, rows: Array, target: Entities, seconds: Numbers = 1) -> Numbers:
    """How near it will come to an entity in this time, if both go on. Infinite to nobody."""
    offset = world.offset(rows, world.positions_of(target))
    closing = world.velocity[rows] - world.velocity[world.rows_of(target)]
    when = dot(offset, closing) / np.maximum(dot(closing, closing), 1e-9)
    return np.fmin(length(offset - scaled(closing, np.clip(when, 0, seconds))), np.inf)


@pack.sense
def tangent_to(world: World, rows: Array, target: Points, radius: Numbers) -> Points:
    """The point to seek so as to circle a target at a radius, whichever way it is already going.

    With a radius of 0 it is the target. Nowhere for nobody.
    """
    offset = world.offset(rows, target)
    away, straight = np.maximum(length(offset), 1e-9), heading_of(offset)
    outwards = 90 * np.maximum(1 - away / np.maximum(radius, 1e-9), 0)
    aside = np.degrees(np.arcsin(np.clip(radius / away, 0, 1))) + outwards
    side = np.where(turn(straight, world.heading[rows]) >= 0, 1, -1)
    return world.position[rows] + scaled(direction(straight + side * aside), away)
