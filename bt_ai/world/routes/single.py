"""A route's first leg for one body, in plain Python, equal to the bit to `PathFinder.legs`."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from bt_ai.world.geometry import TINY
from bt_ai.world.routes.fields import DistanceField
from bt_ai.world.routes.network import Network
from bt_ai.world.routes.roadmap import Point

HOPS = (0, 1, 2, 4, 7, 12, 20)
"""How many nodes on a walker looks for one that it can walk straight to."""
_NOWHERE = (math.nan, math.nan)


def first_leg(
    network: Network, field_of: Callable[[int], DistanceField], start: Point, target: Point
) -> tuple[Point, float]:
    """Its corner, and the length of the whole way."""
    point_of, region = network.roadmap.point_of, network.region.item

    def apart(first: Point, second: Point) -> float:
        dx, dy = network.roadmap.offset_one(first, second)
        return math.sqrt(dx * dx + dy * dy)

    def cost(node: int, goal: int) -> float:
        return float(field_of(goal).cost(np.array([node]))[0])

    stands = network.stands_one(target)
    straight = [apart(start, each) for each, _, _ in stands if network.is_clear_one(start, each)]
    if straight:
        return _NOWHERE, min(straight)
    entries = list(network.entries_one(start))
    ways = [
        (apart(start, point_of(first)) + (last := apart(point_of(goal), stand)), first, goal, last)
        for stand, goal, _ in stands
        for first in entries
        if goal >= 0 and region(first) == region(goal)
    ]
    if not ways:
        return _NOWHERE, math.inf
    _, first, goal, last = min(ways, key=lambda way: way[0] + cost(way[1], way[2]))
    node = _furthest_clear(network, start, field_of(goal).chain(first, HOPS[-1]))
    return point_of(node), apart(start, point_of(node)) + last + cost(node, goal)


def _furthest_clear(network: Network, start: Point, chain: list[int]) -> int:
    roadmap = network.roadmap
    ahead = [chain[min(hop, len(chain) - 1)] for hop in HOPS]
    for node in dict.fromkeys(ahead[:0:-1]):
        if network.is_clear_one(start, roadmap.point_of(node)):
            return node
    first = roadmap.point_of(ahead[0])
    edge_x, edge_y = roadmap.offset_one(first, roadmap.point_of(ahead[1]))
    x, y = roadmap.offset_one(first, start)
    share = (x * edge_x + y * edge_y) / max(edge_x * edge_x + edge_y * edge_y, TINY)
    share = min(max(share, 0), 1)
    x, y = x - edge_x * share, y - edge_y * share
    return ahead[math.sqrt(x * x + y * y) < network.radius / 3]
