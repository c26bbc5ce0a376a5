"""Distance fields: how far every node of a graph is from a goal, and which way leads there."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from bt_ai.world.barriers import first_least
from bt_ai.world.geometry import Array, length
from bt_ai.world.routes.roadmap import Roadmap
from bt_ai.world.segment_grid import runs

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class DistanceField:
    """The distance from each node of a roadmap to a goal, and the next node on the route.

    It is filled only as far out as it has been asked about, which changes none of its answers.
    """

    def __init__(
        self, roadmap: Roadmap, graph: csr_array, goals: Array, is_aimed: bool = True
    ) -> None:
        """`is_aimed` says that there is one goal, and that costs are distances to it."""
        self._is_aimed = is_aimed
        self._roadmap, self._graph, self._goals = roadmap, graph, goals
        self._cost, self._limit = np.empty(0), 0.0
        self._next = np.full(len(roadmap.points), -1, np.int32)
        self._next[goals] = goals

    def cost(self, nodes: Array) -> Array:
        """From each node to the nearest goal. All must be joined to one."""
        while (
            len(nodes)
            and self._limit < np.inf
            and not (self._limit and (self._cost[nodes] < np.inf).all())
        ):
            self._fill(nodes)
        return self._cost.take(nodes)

    def _fill(self, nodes: Array) -> None:
        from scipy.sparse.csgraph import dijkstra

        roadmap, goal = self._roadmap, self._roadmap.points[self._goals[0]]
        straight = length(roadmap.offset(goal, roadmap.points[nodes])).max()
        is_worth_limiting = self._is_aimed and len(roadmap.points) > 5000
        limit = max(1.4 * straight + 24 * roadmap.spacing, 3 * self._limit)
        self._limit = limit if is_worth_limiting and limit < roadmap.size.sum() else np.inf
        self._cost = dijkstra(self._graph, indices=self._goals, limit=self._limit, min_only=True)
        if self._is_aimed:
            # Of equal ways take the most direct. SciPy's own choice differs between its versions.
            known = np.flatnonzero(self._cost < np.inf)
            self._cost[known] += 1e-6 * length(roadmap.offset(goal, roadmap.points.take(known, 0)))

    def next_of(self, node: int) -> int:
        """The node to walk to from one whose `cost` has been asked. A goal leads to itself."""
        if self._next[node] < 0:
            graph = self._graph
            edges = slice(graph.indptr[node], graph.indptr[node + 1])
            ends = graph.indices[edges]
            self._next[node] = ends[(self._cost.take(ends) + graph.data[edges]).argmin()]
        return self._next.item(node)

    def chain(self, node: int, most: float = np.inf) -> list[int]:
        """A node and those that follow it, up to a goal."""
        nodes = [node]
        while len(nodes) <= most and (following := self.next_of(nodes[-1])) != nodes[-1]:
            nodes.append(following)
        return nodes

    def ahead(self, nodes: Array, hops: tuple[int, ...]) -> Array:
        """For each node, a row of those that lie so many hops on."""
        if len(nodes) < 12:
            chains = [self.chain(node, hops[-1]) for node in nodes.tolist()]
            return np.array([[each[min(hop, len(each) - 1)] for hop in hops] for each in chains])
        found = []
        for hop in range(hops[-1] + 1):
            if hop in hops:
                found.append(nodes)
            if len(new := nodes[self._next.take(nodes) < 0]):
                starts = self._graph.indptr
                who, edges = runs(starts[new], starts[new + 1] - starts[new])
                ends = self._graph.indices.take(edges)
                costs = self._cost.take(ends) + self._graph.data.take(edges)
                self._next[new] = ends[first_least(who, costs)]
            nodes = self._next.take(nodes)
        return np.column_stack(found)
