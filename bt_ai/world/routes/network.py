"""A roadmap with some doors shut: what is joined to what, and where a body gets on and off."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from bt_ai.world.barriers import DOOR, EVERY_SORT, OBSTACLE, SLACK, WALL, Barriers, first_least
from bt_ai.world.geometry import Array, direction, length, scaled
from bt_ai.world.routes.roadmap import Point, Roadmap
from bt_ai.world.segment_grid import runs

Kept = TypeVar("Kept")
_KEPT_STANDS = 512
_SIDES = np.array([(1.0, 0), (-1, 0), (0, 1), (0, -1)])


def recall(cache: dict[Hashable, Kept], key: Hashable, make: Callable[[], Kept], most: int) -> Kept:
    """From a cache that keeps the `most` latest to be used."""
    found = cache[key] = cache.pop(key) if key in cache else make()
    if len(cache) > most:
        del cache[next(iter(cache))]
    return found


class Stands(NamedTuple):
    """Where a body can stand to be at each of some targets, in order of target.

    That is the target itself, or just clear of a wall beside it, or on each side of the door or
    obstacle that it is in. A target inside a wall has none.
    """

    who: Array
    point: Array
    node: Array
    """A node from which it can walk straight there, or -1."""
    inside: Array
    """The id of that door or obstacle, or 0."""


class Network:
    """A roadmap's graph with the given `doors` shut, and the nodes that a point can reach.

    It never changes, so that each answer depends only on its question.
    """

    def __init__(self, roadmap: Roadmap, doors: Array) -> None:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        self.roadmap, self.radius = roadmap, roadmap.radius - SLACK
        self.barriers = roadmap.barriers.with_doors(doors) if len(doors) else roadmap.barriers
        self.is_plain, self.is_free = roadmap.is_plain.copy(), roadmap.is_free.copy()
        self._door_ids, owner = np.unique(doors[:, 0].astype(np.int64), return_inverse=True)
        self._low, self._high = np.full((2, len(self._door_ids), 2), [[[np.inf]], [[-np.inf]]])
        np.minimum.at(self._low, owner, np.minimum(doors[:, 1:3], doors[:, 3:]))
        np.maximum.at(self._high, owner, np.maximum(doors[:, 1:3], doors[:, 3:]))
        lengths, ends, starts = roadmap.lengths, roadmap.ends, roadmap.starts
        if len(doors):
            is_kept = self._shut_doors()
            starts = np.concatenate([[0], is_kept.cumsum()])[starts]
            lengths, ends = lengths[is_kept], ends[is_kept]
        count = len(roadmap.points)
        self.graph = csr_array((lengths, ends, starts.astype(np.int32)), (count, count))
        self.region: Array = np.append(connected_components(self.graph, connection="strong")[1], -1)
        """A number for each node, the same for those that are joined; and -1 at -1."""
        self._stands: dict[Hashable, Stands] = {}

    def _shut_doors(self) -> Array:
        """Marks the nodes and cells that doors affect. Returns which edges are left."""
        roadmap, points = self.roadmap, self.roadmap.points
        middles, reach = (self._low + self._high) / 2, length(self._high - self._low) / 2
        discs = Barriers(
            np.empty((0, 4)),
            None,
            np.column_stack([self._door_ids, middles, reach]),
            roadmap.period,
        )
        longest = roadmap.lengths.max(initial=0)
        gap = discs.clearance(points, roadmap.cell_reach + longest)
        self.is_plain &= gap[: roadmap.cells] > roadmap.cell_reach
        near = np.flatnonzero((gap < np.inf) & self.is_free)
        self.is_free[near] = self.barriers.clearance(points[near], self.radius, DOOR) >= self.radius
        who, edges = runs(roadmap.starts[near], roadmap.starts[near + 1] - roadmap.starts[near])
        ends = roadmap.ends[edges]
        # Each edge is tried from its lower node, so that it is the same both ways.
        first, second = np.minimum(near[who], ends), np.maximum(near[who], ends)
        rays = roadmap.offset(points[first], points[second])
        is_clear = self.barriers.cast(points[first], rays, self.radius, DOOR)[1] < 0
        is_kept = np.ones(len(roadmap.ends), bool)
        is_kept[edges] = is_clear & self.is_free[first] & self.is_free[second]
        return is_kept

    def is_clear(self, starts: Array, ends: Array) -> Array:
        """Whether the body can walk straight from each start to its end."""
        return self.barriers.cast(starts, self.roadmap.offset(starts, ends), self.radius)[1] < 0

    def is_clear_one(self, start: Point, end: Point) -> bool:
        dx, dy = self.roadmap.offset_one(start, end)
        return self.barriers.cast_one(*start, dx, dy, self.radius, first=False)[1] < 0

    def can_stand(self, points: Array) -> Array:
        is_roomy = self.barriers.clearance(points, self.radius) >= self.radius
        can: Array = is_roomy & self.roadmap.is_floor(points)
        return can

    def _plain_cells(self, points: Array) -> Array:
        """Each point's cell, or -1 if it is not plain."""
        cells = self.roadmap.cells_of(points)
        return np.where(self.is_plain.take(cells) & self.roadmap.is_inside(points), cells, -1)

    def plain_cell(self, point: Point) -> int:
        """As `_plain_cells` for one point, but always -1 outside the lattice."""
        cell = self.roadmap.cell_of(*point)
        return cell if cell >= 0 and self.is_plain.item(cell) else -1

    def entries(self, points: Array) -> tuple[Array, Array]:
        """Pairs (point, node) that the body can walk straight, by point and then by distance."""
        cells = self._plain_cells(points)
        who, left = np.flatnonzero(cells >= 0), np.flatnonzero(cells < 0)
        if not len(left):
            return who, cells
        found = [(who, cells[who])]
        for count in (8, 64):
            near = self.roadmap.nearest_nodes(self.roadmap.wrapped(points[left]), count)
            who, nodes = left.repeat(near.shape[1]), near.ravel()
            is_joined = self.is_free[nodes] & self.is_clear(points[who], self.roadmap.points[nodes])
            # A node in a nook, which is joined to no other, is no way on.
            is_joined &= self.graph.indptr[nodes + 1] > self.graph.indptr[nodes]
            found.append((who[is_joined], nodes[is_joined]))
            if not len(left := left[~is_joined.reshape(near.shape).any(axis=1)]):
                break
        who, nodes = (np.concatenate(part) for part in zip(*found, strict=True))
        order = who.argsort(kind="stable")
        return who[order], nodes[order]

    def entries_one(self, point: Point) -> Iterator[int]:
        """As `entries` for one point. Each node is tried only when the next is wanted."""
        roadmap, starts = self.roadmap, self.graph.indptr
        if (cell := self.plain_cell(point)) >= 0:
            yield cell
            return
        points, has_any = np.array([point], float), False
        if roadmap.cell_of(*point) >= 0:
            for node in roadmap.nearest_nodes(roadmap.wrapped(points), 8)[0].tolist():
                is_joined = self.is_free[node] and starts[node + 1] > starts[node]
                if is_joined and self.is_clear_one(point, roadmap.point_of(node)):
                    has_any = True
                    yield node
        if not has_any:
            yield from self.entries(points)[1].tolist()

    def nodes_at(self, points: Array) -> Array:
        """The nearest node to which the body can walk straight from each point, or -1."""
        who, nodes = self.entries(points)
        found = np.full(len(points), -1)
        found[who[::-1]] = nodes[::-1]
        return found

    def stands(self, targets: Array) -> Stands:
        """Each target must be finite."""
        if not len(targets):
            return self._find_stands(targets)
        if (targets[:, 0] == targets[0, 0]).all() and (targets[:, 1] == targets[0, 1]).all():
            one, which = targets[:1], np.zeros(len(targets), np.int64)
            found = recall(
                self._stands, one.tobytes(), lambda: self._find_stands(one), _KEPT_STANDS
            )
            if len(targets) == 1:
                return found
        else:
            as_complex = np.ascontiguousarray(targets).view(np.complex128)[:, 0]
            distinct, which = np.unique(as_complex, return_inverse=True)
            found = self._find_stands(distinct.view(float).reshape(-1, 2))
        counts = np.bincount(found.who, minlength=which.max() + 1)
        who, places = runs((counts.cumsum() - counts).take(which), counts.take(which))
        return Stands(who, *(part.take(places, axis=0) for part in found[1:]))

    def stands_one(self, target: Point) -> list[tuple[Point, int, int]]:
        """As `stands` for one target: the point, node and `inside` of each."""
        cell, few = self.plain_cell(target), self.barriers.few
        if cell >= 0 and few and not few.nearby(*target, self.radius, EVERY_SORT):
            return [(target, cell, 0)]
        one = np.array([target], float)
        found = recall(self._stands, one.tobytes(), lambda: self._find_stands(one), _KEPT_STANDS)
        points = map(tuple, found.point.tolist())
        return list(zip(points, found.node.tolist(), found.inside.tolist(), strict=True))

    def _find_stands(self, targets: Array) -> Stands:
        targets = self.roadmap.wrapped(targets)
        cells = self._plain_cells(targets)
        points, is_good = self._pushed_out(targets)
        plain = np.flatnonzero(cells >= 0)
        # A target right on a tile's edge may have been pushed out on the wrong side.
        centres = self.roadmap.points[cells[plain]]
        is_astray = ~is_good[plain] | (self.roadmap.cells_of(points[plain]) != cells[plain])
        if is_astray.any():
            half = np.maximum(self.roadmap.cell / 2 - self.roadmap.radius, 0)
            points[plain[is_astray]] = np.clip(targets[plain], centres - half, centres + half)[
                is_astray
            ]
        if len(plain) == len(targets):
            return Stands(plain, points, cells, np.zeros_like(plain))
        who, around, inside = self._around(targets, np.flatnonzero(cells < 0))
        is_good[plain], is_good[who] = True, False
        is_roomy, single = self.can_stand(around), np.flatnonzero(is_good)
        who = np.concatenate([single, who[is_roomy]])
        points = np.concatenate([points[single], around[is_roomy]])
        inside = np.concatenate([np.zeros_like(single), inside[is_roomy]])
        nodes = np.where(cells[who] >= 0, cells[who], self.nodes_at(points))
        order = who.argsort(kind="stable")
        return Stands(who[order], points[order], nodes[order], inside[order])

    def _pushed_out(self, targets: Array) -> tuple[Array, Array]:
        """Each point moved just clear of what it is too near, and whether that could be done."""
        points, going, radius = targets.copy(), np.arange(len(targets)), self.roadmap.radius
        for _ in range(8):
            near = self.barriers.nearby(points[going], self.radius)
            nearest = first_least(near.who, near.gap)
            if not len(going := going[near.who[nearest]]):
                break
            points[going] += scaled(
                self.barriers.outward(near, nearest), radius - near.gap[nearest]
            )
        is_good = self.roadmap.is_floor(self.roadmap.wrapped(points))
        is_good[going] = False
        if len(moved := np.flatnonzero((points != targets).any(axis=1))):
            back = self.barriers.cast(points[moved], (targets - points)[moved], sorts=WALL | DOOR)
            is_good[moved] &= back[0] > 1 - 1e-6
        return self.roadmap.wrapped(points), is_good

    def _around(self, targets: Array, some: Array) -> tuple[Array, Array, Array]:
        """For targets in a door or an obstacle: (target, a place beside it, its id)."""
        barriers, radius, at = self.barriers, self.roadmap.radius, targets[some, None]
        who, door = ((at >= self._low - SLACK) & (at <= self._high + SLACK)).all(axis=2).nonzero()
        low, high = self._low[door, None], self._high[door, None]
        beside = (low + high) / 2 + _SIDES * ((high - low) / 2 + radius)
        near = barriers.nearby(targets[some], 0.0, OBSTACLE)
        reach = barriers.radius[near.barrier, None, None] + radius
        rim = (targets[some[near.who]] - near.away)[:, None] + direction(np.arange(12) * 30) * reach
        return (
            some[np.concatenate([who.repeat(4), near.who.repeat(12)])],
            self.roadmap.wrapped(np.concatenate([beside.reshape(-1, 2), rim.reshape(-1, 2)])),
            np.concatenate(
                [self._door_ids[door].repeat(4), barriers.owner[near.barrier].repeat(12)]
            ),
        )
