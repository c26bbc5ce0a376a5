"""Watches a running simulation for the built-in kinds of misbehaviour."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bt_ai.batches import Array
from bt_ai.errors import TickError
from bt_ai.language.agent.spec import branch_indices, deciding_node
from bt_ai.misbehaviour import signs
from bt_ai.misbehaviour.findings import (
    SLEEP,
    Incident,
    is_allowed,
    is_paced,
    named_node,
    takes_turns,
    upwards,
)
from bt_ai.plain import show
from bt_ai.simulation.run import Run
from bt_ai.world.barriers import DOOR, OBSTACLE, WALL
from bt_ai.world.world import World

_MOVES_A_WINDOW = 30
"""Positions are kept only this often, which is enough to tell that a body gets nowhere."""
_SUNK = 0.5
"""A body is in a wall once this share of its radius is."""


class _Sample(NamedTuple):
    """Some columns of the agents at one tick. `ids` is one object for as long as they stay."""

    ids: Array
    columns: tuple[Array, ...]


class Monitor:
    """Watches a simulation's agents for misbehaviour, such as being stuck or dithering.

    It notes a little of every agent after each tick, and judges the last window once a second.
    """

    def __init__(self, run: Run, *, once: bool = False) -> None:
        """With `once`, an agent is reported once for each check and branch."""
        self.findings: list[Incident] = []
        self.windows = 0
        """How many whole windows have been judged."""
        self._run, self._once = run, once
        self._period = signs.period_of(run.world.rate)
        self._length = signs.WINDOW_SECONDS * self._period
        self._stride = max(1, self._length // _MOVES_A_WINDOW)
        self._turns: deque[_Sample] = deque(maxlen=self._length)
        self._moves: deque[_Sample] = deque(maxlen=self._length // self._stride)
        self._version, self._tick = -1, run.world.tick
        self._rows = self._ids = np.empty(0, np.int64)
        self._reported: set[tuple[str, int, object]] = set()
        run.watchers.append(self._after_step)

    def _after_step(self, run: Run) -> None:
        world = run.world
        if world.tick != self._tick + 1:  # a snapshot has been restored
            self._turns.clear()
            self._moves.clear()
            self.findings[:] = [each for each in self.findings if each.tick < world.tick]
        self._tick = world.tick
        if self._version != run.version:
            self._find_agents()
        rows = self._rows
        turns = (world.heading.take(rows), world["branch"].take(rows), world["asleep"].take(rows))
        self._turns.append(_Sample(self._ids, turns))
        if world.tick % self._stride == 0:
            names = ("position", "steer", "steer_weight", "thinks")
            self._moves.append(
                _Sample(self._ids, tuple(world[n].take(rows, axis=0) for n in names))
            )
        for error in run.errors:
            self.note_error(error)
        if world.tick % self._period == 0 and len(rows):
            self._judge_walls()
        if world.tick % self._period == 0 and len(self._turns) == self._length:
            self.windows += 1
            self._judge_window()

    def _find_agents(self) -> None:
        run = self._run
        has_tree = np.zeros(len(run.world.templates), bool)
        has_tree[[population.number for population in run.groups.values()]] = True
        self._version, self._rows = run.version, has_tree.take(run.world["breed"]).nonzero()[0]
        ids = run.world.id.take(self._rows)
        if len(ids) != len(self._ids) or (ids != self._ids).any():
            self._ids = ids

    def note_error(self, error: Exception) -> None:
        """For an error that stopped a step, which no watcher is told of."""
        id, node = (error.entity, error.node) if isinstance(error, TickError) else (0, 0)
        sort = type(error.__cause__ or error).__name__
        if id and self._run.archetype_of(self._run.entity(id)) in self._run.groups:
            self._report("error", id, str(error), [node], sort)
        else:
            self.findings.append(Incident("error", self._run.world.tick, str(error), cause=sort))

    def _judge_walls(self) -> None:
        world, rows = self._run.world, self._rows
        for row, words in _in_walls(world, rows[world["solid"][rows] & world["present"][rows]]):
            self._report("in-wall", world.id.item(row), words)

    def _judge_window(self) -> None:
        world, ids = self._run.world, np.intersect1d(self._turns[0].ids, self._ids, True)
        ids = ids[~world["piloted"][world.rows_of(ids)]]
        if not len(ids):
            return
        rows, seconds = world.rows_of(ids), self._length * world.dt
        headings, branches, asleep = _tracks(self._turns, ids)
        branches[asleep] = signs.ASLEEP
        positions, steer, weight, thinks = _tracks(self._moves, ids)
        wishes = steer * (thinks / np.maximum(weight, 1e-12))[..., None]
        speeding_up = world["acceleration"][rows] / world["mass"][rows] * seconds / 2
        reach = np.minimum(world["max_speed"][rows], speeding_up) * seconds
        is_stuck, asked, went = signs.stuck(positions, wishes, world.radius[rows], seconds, reach)
        for n in is_stuck.nonzero()[0].tolist():
            words = f"asked to go {asked[n]:.0f} in {show(seconds)} s, and went {went[n]:.1f}"
            self._report("stuck", ids.item(n), words)
        rates = signs.jittering(headings, branches, seconds)
        for n in rates.nonzero()[0].tolist():
            self._report(
                "jitter", ids.item(n), f"its turning reversed {rates[n]:.0f} times a second"
            )
        for n in signs.may_dither(branches).tolist():
            for spell in signs.dithering(branches[:, n], world.rate):
                self._report_dither(ids.item(n), spell)

    def _report_dither(self, id: int, spell: signs.Switching) -> None:
        run = self._run
        nodes = run.groups[run.archetype_of(run.entity(id))].spec.nodes
        awake = sorted(branch for branch in spell.between if branch != signs.ASLEEP)
        deciding = deciding_node(nodes)
        if awake[-1] >= len(deciding.children):
            return  # the tree has been reloaded meanwhile
        blamed = [deciding.children[branch] for branch in awake]
        if len(awake) == 2 and (takes_turns(deciding) or any(is_paced(nodes, n) for n in blamed)):
            return
        between = " and ".join([*(f"'{nodes[n].name}'" for n in blamed), "sleep"][:2])
        seconds = (spell.end - spell.start) * run.world.dt
        words = f"switched between {between} {spell.switches} times in {seconds:.1f} s"
        self._report("dither", id, words, blamed, SLEEP if len(awake) == 1 else between)

    def _report(
        self, check: str, id: int, words: str, blamed: list[int] | None = None, detail: str = ""
    ) -> None:
        run, entity = self._run, self._run.entity(id)
        key = (check, id, (*blamed, detail) if blamed else entity.branch)
        if self._once and key in self._reported:
            return
        self._reported.add(key)
        population = run.groups[run.archetype_of(entity)]
        spec = population.spec
        blamed = blamed or [self._moving_node(id)]
        allowed = [*run.spec.allow, *spec.allow]
        allowed += [word for n in blamed for node in upwards(spec.nodes, n) for word in node.allow]
        if check != "error" and is_allowed(check, allowed, (spec.name, spec.kind)):
            return
        node = spec.nodes[blamed[0]]
        # What a body was doing has little to do with its being in a wall, or falling asleep.
        cause = detail if check == "in-wall" or detail == SLEEP else f"{node.path} {detail}".strip()
        name = named_node(spec.nodes, node.index).name
        tick, at = run.world.tick, str(node.at)
        self.findings.append(
            Incident(check, tick, words, id, spec.name, name, at, cause, node.path)
        )

    def _moving_node(self, id: int) -> int:
        """The first that gave an order in its last think, or else the deepest that is running."""
        entity = self._run.entity(id)
        population = self._run.groups[self._run.archetype_of(entity)]
        nodes, running = population.spec.nodes, population.engine.running(id)
        leaves = [index for index in running if not nodes[index].children]
        batches = population.orders.batches
        ordered = (b.node for b in batches if b.ids.take(b.ids.searchsorted(id), mode="clip") == id)
        branch = self._run.world["branch"][entity.row]
        last = branch_indices(nodes)[branch] if branch >= 0 else 0
        return next((n for n in ordered if not nodes[n].children), (leaves or [last])[0])


def _tracks(samples: deque[_Sample], ids: Array) -> list[Array]:
    """Each column as an array of ticks by agents, for agents who are in every sample."""
    parts = []
    for _, alike in groupby(samples, lambda sample: id(sample.ids)):
        first, *others = alike
        stacked = map(np.array, zip(first.columns, *(each.columns for each in others), strict=True))
        places = first.ids.searchsorted(ids) if len(first.ids) > len(ids) else slice(None)
        parts.append([column[:, places] for column in stacked])
    return (
        parts[0] if len(parts) == 1 else [np.concatenate(each) for each in zip(*parts, strict=True)]
    )


def _in_walls(world: World, rows: Array) -> Iterator[tuple[int, str]]:
    if not len(rows):
        return
    places, radius = world.position[rows], world.radius[rows]
    inside: dict[str, Array] = {}
    if world.level is not None:
        inside["a solid tile"] = world.level.solid_at(places)
    near = world.barriers.nearby(places, _SUNK * radius)
    near_sorts = world.barriers.sort[near.barrier]
    for noun, sort in (("a wall", WALL), ("a door", DOOR), ("an obstacle", OBSTACLE)):
        is_sunk = (near_sorts == sort) & (near.gap < _SUNK * radius[near.who])
        inside[noun] = np.bincount(near.who[is_sunk], minlength=len(rows)) > 0
    for noun, is_inside in inside.items():
        for n in is_inside.nonzero()[0].tolist():
            yield (
                rows.item(n),
                f"its body is in {noun}, at ({places[n, 0]:.0f}, {places[n, 1]:.0f})",
            )
