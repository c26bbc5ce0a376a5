"""Finds routes from place to place, for a body of one radius with some doors shut."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from bt_ai.world.barriers import DOOR, first_least
from bt_ai.world.geometry import TINY, Array, dot, length, scaled
from bt_ai.world.routes.fields import DistanceField
from bt_ai.world.routes.network import Network, recall
from bt_ai.world.routes.roadmap import Point, Roadmap
from bt_ai.world.routes.single import HOPS, first_leg

_FIELD_BYTES = 128_000_000
FEW_ROUTES = 4
"""Up to this many are found one by one, which beats numpy's fixed cost."""
_SHORT_CUTS = np.array([2, 3, 4, 6, 9, 13, 20, 32, 64])


class Legs(NamedTuple):
    """The first straight stretch of each of some routes."""

    corner: Array
    """Where it ends; NaN if it goes all the way, or there is no way."""
    distance: Array
    """The length of the whole way, infinite if there is none. It errs up to 8% on the long side."""


class _Ends(NamedTuple):
    """The ends of each route that bends: its index, its first and last nodes, and its end point."""

    who: Array
    first: Array
    last: Array
    stand: Array


class PathFinder(Network):
    """Finds routes for a body of one radius, with some doors shut.

    All points given to it must be finite.
    """

    def __init__(self, roadmap: Roadmap, doors: Array) -> None:
        super().__init__(roadmap, doors)
        self._fields: dict[Hashable, DistanceField] = {}
        self._sketches: dict[Hashable, Array] = {}
        self._most_fields = min(max(_FIELD_BYTES // (12 * len(roadmap.points)), 4), 4096)

    def field(self, goal: int) -> DistanceField:
        def make() -> DistanceField:
            return DistanceField(self.roadmap, self.graph, np.array([goal]))

        return recall(self._fields, goal, make, self._most_fields)

    def reaches(self, starts: Array, targets: Array) -> Array:
        """Whether each start has a way to its target."""
        nodes = self.nodes_at(starts)
        who, points, goals, _ = self.stands(targets)
        is_joined = (self.region.take(nodes.take(who)) == self.region.take(goals)) & (goals >= 0)
        if not is_joined.all():
            unsure = np.flatnonzero(~is_joined & ((goals < 0) | (nodes[who] < 0)))
            is_joined[unsure] = self.is_clear(starts[who[unsure]], points[unsure])
        reached = np.zeros(len(starts), bool)
        reached[who[is_joined]] = True
        return reached

    def reaches_one(self, start: Point, target: Point) -> bool:
        region, node = self.region.item, next(self.entries_one(start), -1)
        if node >= 0 and (cell := self.plain_cell(target)) >= 0:
            return bool(region(node) == region(cell))
        return any(
            region(node) == region(goal)
            if min(node, goal) >= 0
            else self.is_clear_one(start, stand)
            for stand, goal, _ in self.stands_one(target)
        )

    def leg(self, start: Point, target: Point) -> tuple[Point, float]:
        """As `legs`, for one."""
        return first_leg(self, self.field, start, target)

    def legs(self, starts: Array, targets: Array) -> Legs:
        """Where each should walk next: the furthest node of its way that is in a clear line."""
        if 0 < len(starts) <= FEW_ROUTES:
            found = map(self.leg, starts.tolist(), targets.tolist())
            return Legs(*map(np.array, zip(*found, strict=True)))
        # So few targets at a time that none's field is dropped between its uses.
        most = max(self._most_fields // 4, 1)
        cells = self.roadmap.cells_of(targets) if len(starts) > most else None
        if cells is None or (cells == cells[0]).all():
            return self._legs(starts, targets)
        batches = np.unique(cells, return_inverse=True)[1] // most
        legs = Legs(np.empty((len(starts), 2)), np.empty(len(starts)))
        for batch in range(batches.max() + 1):
            some = np.flatnonzero(batches == batch)
            legs.corner[some], legs.distance[some] = self._legs(starts[some], targets[some])
        return legs

    def _legs(self, starts: Array, targets: Array) -> Legs:
        distance, _, ends = self._ends(starts, targets)
        corner, points = np.full((len(starts), 2), np.nan), self.roadmap.points
        if len(ends.who):
            ahead = np.empty((len(ends.who), len(HOPS)), np.int64)
            for field, some in self._by_goal(ends.last):
                field.cost(ends.first[some])
                ahead[some] = field.ahead(ends.first[some], HOPS)
            nodes = self._furthest_clear(starts[ends.who], ahead)
            corner[ends.who] = points[nodes]
            whole = self._apart(starts[ends.who], points[nodes]) + self._apart(
                points[ends.last], ends.stand
            )
            for field, some in self._by_goal(ends.last):
                whole[some] += field.cost(nodes[some])
            distance[ends.who] = whole
        return Legs(corner, distance)

    def path(self, start: Array, target: Array) -> Array | None:
        """The corners of the way, from the start to where the body stands at the target."""
        distance, stands, ends = self._ends(start[None], target[None])
        if not len(ends.who):
            return np.array([start, stands[0]]) if distance[0] < np.inf else None
        chain = self.field(int(ends.last[0])).chain(int(ends.first[0]))
        points = np.concatenate([[start], self.roadmap.points[chain], ends.stand])
        return self._shortened(self._shortened(points))

    def sketch(self, start: Array, target: Array) -> Array:
        """The corners of a way, for drawing. It is kept while the target stays near one node."""
        goals = self.stands(target[None]).node

        def find() -> Array:
            way = self.path(
                start,
                self.roadmap.points[goals[0]] if len(goals) == 1 and goals[0] >= 0 else target,
            )
            return start[None] if way is None else way[:-1]

        return recall(self._sketches, (start.tobytes(), goals.tobytes()), find, 1024)

    def first_doors(self, starts: Array, targets: Array, shut: PathFinder) -> Array:
        """The id of the first door on each way that is open here but closed in `shut`, or 0."""
        found = np.zeros(len(starts), np.int64)
        distance, stands, ends = self._ends(starts, targets)
        direct = np.setdiff1d(np.flatnonzero(distance < np.inf), ends.who)
        found[direct] = shut._door_hit(starts[direct], stands[direct])
        for field, some in self._by_goal(ends.last):
            who, first, points = ends.who[some], ends.first[some], self.roadmap.points
            field.cost(first)
            following = field.ahead(first, (1,))[:, 0]
            # It need not go back to a node in a doorway that it has already left.
            first = np.where(shut.is_clear(starts[who], points[following]), following, first)
            found[who] = shut._door_hit(starts[who], points[first])
            last_leg = shut._door_hit(points[ends.last[some]], ends.stand[some])
            later = self._doors_after(field, first, shut)
            found[who] = np.where(found[who] > 0, found[who], np.where(later > 0, later, last_leg))
        return found

    def _doors_after(self, field: DistanceField, first: Array, shut: PathFinder) -> Array:
        following: dict[int, int] = {}
        for node in first.tolist():
            while node not in following:
                following[node] = field.next_of(node)
                node = following[node]
        nodes = np.array(sorted(following))
        ahead = nodes.searchsorted([following[node] for node in nodes.tolist()])
        doors = shut._door_hit(self.roadmap.points[nodes], self.roadmap.points[nodes[ahead]])
        for _ in range(len(nodes).bit_length()):  # each round looks twice as far along
            doors, ahead = np.where(doors > 0, doors, doors[ahead]), ahead[ahead]
        found: Array = doors[nodes.searchsorted(first)]
        return found

    def _door_hit(self, starts: Array, ends: Array) -> Array:
        rays = self.roadmap.offset(starts, ends)
        return self.barriers.owner.take(self.barriers.cast(starts, rays, self.radius, DOOR)[1])

    def escapes(self, starts: Array, threats: Array, distances: Array) -> Array:
        """Where each should walk next to get so far from its threat; NaN if nowhere is better."""
        corner, nodes = np.full((len(starts), 2), np.nan), self.nodes_at(starts)
        keys = np.column_stack([self.roadmap.cells_of(self.roadmap.wrapped(threats)), distances])
        keys[:, 1] = np.ceil(np.minimum(distances / self.roadmap.spacing, 1e9))
        distinct, which = np.unique(keys, axis=0, return_inverse=True)
        for number, (cell, cells_off) in enumerate(distinct.astype(np.int64).tolist()):
            make = functools.partial(self._escape_field, cell, cells_off)
            field = recall(self._fields, (cell, cells_off), make, self._most_fields)
            some = np.flatnonzero((which.ravel() == number) & (nodes >= 0))
            if len(some):
                cost = field.cost(nodes[some])
                some = some[(cost > 0) & (cost < np.inf)]
            if len(some):  # looking far on would cut the corner that takes it round the threat
                ahead = field.ahead(nodes[some], HOPS[:4])
                corner[some] = self.roadmap.points[self._furthest_clear(starts[some], ahead)]
        return corner

    def _escape_field(self, cell: int, cells_off: int) -> DistanceField:
        """Leads to any node far enough from a cell, or else the furthest, and shuns the cell."""
        roadmap, graph = self.roadmap, self.graph.copy()
        gap = self._apart(roadmap.points[cell], roadmap.points) / roadmap.spacing
        enough = np.full(self.region.max() + 1, -1.0)
        np.maximum.at(enough, self.region[:-1], gap)
        is_goal = gap >= np.minimum(enough, cells_off + 1)[self.region[:-1]]
        danger = 1 + 12 * np.maximum(1 - gap / max(cells_off, 1), 0) ** 2
        graph.data *= danger.repeat(np.diff(graph.indptr)) + danger[graph.indices]
        goals = np.flatnonzero(is_goal & self.is_free)
        return DistanceField(roadmap, graph, goals, is_aimed=False)

    def _apart(self, first: Array, second: Array) -> Array:
        return length(self.roadmap.offset(first, second))

    def _by_goal(self, goals: Array) -> Iterator[tuple[DistanceField, Array]]:
        order = goals.argsort(kind="stable")
        for some in (
            np.split(order, np.flatnonzero(np.diff(goals[order])) + 1) if len(goals) else ()
        ):
            yield self.field(int(goals[some[0]])), some

    def _ends(self, starts: Array, targets: Array) -> tuple[Array, Array, _Ends]:
        """The length and the end of each straight way, and the ends of those that bend."""
        who, stands, goals, _ = self.stands(targets)
        distance, stand = np.full(len(starts), np.inf), np.full((len(starts), 2), np.nan)
        straight = np.flatnonzero(self.is_clear(starts[who], stands))
        gaps = self._apart(starts[who[straight]], stands[straight])
        best = first_least(who[straight], gaps)
        distance[who[straight[best]]], stand[who[straight[best]]] = (
            gaps[best],
            stands[straight[best]],
        )
        bent = np.flatnonzero(np.isinf(distance[who]) & (goals >= 0))
        if not len(bent):
            return distance, stand, _Ends(bent, bent, bent, stands[bent])
        way, first = self.entries(starts[who[bent]])
        is_joined = self.region[first] == self.region[goals[bent[way]]]
        way, first, points = bent[way[is_joined]], first[is_joined], self.roadmap.points
        cost = self._apart(starts[who[way]], points[first]) + self._apart(
            points[goals[way]], stands[way]
        )
        for field, some in self._by_goal(goals[way]):
            cost[some] += field.cost(first[some])
        best = first_least(who[way], cost)
        return (
            distance,
            stand,
            _Ends(who[way[best]], first[best], goals[way[best]], stands[way[best]]),
        )

    def _furthest_clear(self, starts: Array, ahead: Array) -> Array:
        """The last node in each row to which its start has a clear line. The first always has."""
        points, tried = self.roadmap.points, ahead[:, 1:]
        is_clear = np.ones(ahead.shape, bool)
        is_clear[:, 1:] = self.is_clear(
            starts.repeat(tried.shape[1], axis=0), points[tried.ravel()]
        ).reshape(tried.shape)
        # This near an edge it may go on: sliding takes it through a gap that it only just fits.
        edge, own = (
            self.roadmap.offset(points[ahead[:, 0]], end) for end in (points[ahead[:, 1]], starts)
        )
        share = np.clip(dot(own, edge) / np.maximum(dot(edge, edge), TINY), 0, 1)
        is_clear[:, 1] |= length(own - scaled(edge, share)) < self.radius / 3
        furthest: Array = ahead[
            np.arange(len(ahead)), ahead.shape[1] - 1 - is_clear[:, ::-1].argmax(axis=1)
        ]
        return furthest

    def _shortened(self, points: Array) -> Array:
        """The shortest way through some of a way's points, in order."""
        count = len(points)
        first, cut = (np.arange(count)[:, None] + _SHORT_CUTS < count).nonzero()
        second = first + _SHORT_CUTS[cut]
        is_clear = self.is_clear(points[first], points[second])
        first = np.concatenate([np.arange(count - 1), first[is_clear]])
        second = np.concatenate([np.arange(1, count), second[is_clear]])
        order = first.argsort(kind="stable")
        first, second = first[order], second[order]
        # A toll on each leg drops the points that lie in line with their neighbours.
        tolls = self._apart(points[first], points[second]) + 1e-9 * self.roadmap.spacing
        best, before = [0.0] + [np.inf] * (count - 1), [0] * count
        for start, end, toll in zip(first.tolist(), second.tolist(), tolls.tolist(), strict=True):
            if best[start] + toll < best[end]:
                best[end], before[end] = best[start] + toll, start
        kept = [count - 1]
        while kept[-1]:
            kept.append(before[kept[-1]])
        return points[kept[::-1]]
