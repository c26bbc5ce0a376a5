"""One tick's walk of a tree for a whole archetype, and the record that explains any one agent."""

from __future__ import annotations

import functools
import operator
from array import array
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bt_ai.crowd.values import LazyValues
from bt_ai.runtime.trace import (
    FAILURE,
    INTERRUPTED,
    OUTCOMES,
    RUNNING,
    SUCCESS,
    Trace,
    TraceTable,
    spread_out,
)
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch, objects


class Walk:
    """The record of one pass over the tree. Its masks are never changed once made."""

    def __init__(self, tick: int, ids: Array, thinking: Array) -> None:
        self.tick, self.ids, self.thinking = tick, ids, thinking
        self.nobody = np.zeros(len(ids), bool)
        self.failed = self.nobody
        """Those whose tick an error has cut short."""
        self.errors: dict[int, Any] = {}
        self.steps: list[tuple[int, Array, Array | None, Array | None]] = []
        """(node, ticked, running, succeeded), or (node, interrupted, None, None)."""
        self.seen: list[tuple[int, Array, ValueBatch | tuple[ValueBatch, ...]]] = []
        """(slot, members, what each of them saw)."""
        self.own_seen: dict[int, dict[int, Any]] = {}
        """By id: what was seen in Python code that ran for one agent."""
        self._places: Array | None = None
        self.all_think = np.count_nonzero(thinking) == len(thinking)

    def places(self, members: Array) -> Array:
        """Members' indices among the thinkers."""
        if self.all_think:
            return members
        if self._places is None:
            self._places = self.thinking.cumsum() - 1
        return self._places.take(members)

    def mask(self, members: Array, holds: Array | None = None) -> Array:
        if holds is not None and len(members) == len(self.ids):
            return holds
        mask = np.zeros(len(self.ids), bool)
        mask[members] = True if holds is None else holds
        return mask

    def ticked(self, index: int) -> Array:
        """Those who have reached a node."""
        masks = (
            mask for node, mask, running, _ in self.steps if node == index and running is not None
        )
        return functools.reduce(operator.or_, masks, self.nobody)

    def member(self, id: int) -> int | None:
        """Its index, if it took part."""
        member = int(self.ids.searchsorted(id))
        is_member = member < len(self.ids) and self.ids[member] == id
        return member if is_member and self.thinking[member] else None

    def traces(self, ids: Array, entity: Callable[[int], Any]) -> dict[int, Trace]:
        """By id, for those of them who took part."""
        members = np.minimum(self.ids.searchsorted(ids), len(self.ids) - 1)
        members = members[(self.ids[members] == ids) & self.thinking[members]]
        steps: list[list[tuple[int, int]]] = [[] for _ in range(len(members))]
        seen: list[dict[int, Any]] = [{} for _ in range(len(members))]
        for node, ticked, running, succeeded in self.steps:
            found = ticked.take(members).nonzero()[0]
            outcomes = np.full(len(found), INTERRUPTED)
            if running is not None and succeeded is not None and len(found):
                outcomes = np.where(succeeded.take(members[found]), SUCCESS, FAILURE)
                outcomes[running.take(members[found])] = RUNNING
            pairs = [(node, outcome) for outcome in range(len(OUTCOMES))]
            for index, outcome in zip(found.tolist(), outcomes.tolist(), strict=True):
                steps[index].append(pairs[outcome])
        for slot, askers, values in (each for each in self.seen if len(each[1])):
            places = np.minimum(askers.searchsorted(members), len(askers) - 1)
            found = (askers[places] == members).nonzero()[0]
            parts = (values,) if isinstance(values, ValueBatch) else values
            listed = [part.take(places[found]).items(len(found), entity) for part in parts]
            items = listed[0] if isinstance(values, ValueBatch) else zip(*listed, strict=True)
            for index, item in zip(found.tolist(), items, strict=True):
                seen[index][slot] = item
        return {
            id: Trace(self.tick, steps[index], seen[index] | self.own_seen.get(id, {}))
            for index, id in enumerate(self.ids[members].tolist())
        }

    def outcomes(self, index: int) -> dict[int, Array]:
        masks = dict.fromkeys(range(len(OUTCOMES)), self.nobody)
        for node, ticked, running, succeeded in self.steps:
            if node != index:
                continue
            found = {INTERRUPTED: ticked}
            if running is not None and succeeded is not None:
                found = {
                    RUNNING: running,
                    SUCCESS: succeeded,
                    FAILURE: ticked & ~(running | succeeded),
                }
            masks |= {outcome: masks[outcome] | (mask & ticked) for outcome, mask in found.items()}
        return {outcome: self.ids[mask] for outcome, mask in masks.items()}


def tabulate(walks: Sequence[Walk], ids: Array) -> TraceTable:
    """Each agent's part in the latest walk that it took part in."""
    if len(walks) == 1 and walks[0].all_think and walks[0].ids.tobytes() == ids.tobytes():
        walk = walks[0]
        ticks, steps, masks = [walk.tick] * len(ids), walk.steps, _masks(walk)
        own_seen, seen_by_many = walk.own_seen, _seen_by(walk, None)
    else:
        latest, is_left = np.zeros(len(ids), np.int64), np.ones(len(ids), bool)
        steps, masks, own_seen, seen_by_many = [], [], {}, []
        for walk in reversed(walks):
            members = np.minimum(walk.ids.searchsorted(ids), len(walk.ids) - 1)
            took_part = is_left & (walk.ids[members] == ids) & walk.thinking[members]
            latest[took_part], is_left = walk.tick, is_left > took_part
            steps += walk.steps
            masks += [mask.take(members) & took_part for mask in _masks(walk)]
            seen_by_many += _seen_by(walk, members[took_part])
            for id in ids[took_part].tolist() if walk.own_seen else ():
                own_seen[id] = walk.own_seen.get(id, {})
        ticks = latest.tolist()
    ends = [4 * step[0] + (INTERRUPTED if step[2] is None else FAILURE) for step in steps]
    lengths, packed = _packed(ends, masks, len(ids))
    if not own_seen:
        return TraceTable(ticks, lengths, packed, [0] * len(ids), [], [], [], seen_by_many)
    seen = [own_seen.get(id, {}) for id in ids.tolist()]
    slots = [slot for each in seen for slot in each]
    noted = spread_out([value for each in seen for value in each.values()])
    return TraceTable(ticks, lengths, packed, list(map(len, seen)), slots, *noted, seen_by_many)


def _masks(walk: Walk) -> list[Array]:
    """For each step, who took it, who was left running, and who succeeded."""
    return [walk.nobody if mask is None else mask for step in walk.steps for mask in step[1:]]


def _packed(ends: list[int], masks: list[Array], count: int) -> tuple[list[int], bytes]:
    """Each agent's number of steps, and the steps. `ends` has each step as if it had failed."""
    flags = b"".join(map(np.ndarray.tobytes, masks))
    # RUNNING is FAILURE less two, and SUCCESS less one.
    if count == 1:  # quicker than numpy
        steps = zip(ends, flags[::3], flags[1::3], flags[2::3], strict=True)
        own = [end - (2 if runs else won) for end, took, runs, won in steps if took]
        return [len(own)], array("i", own).tobytes()
    stacked = np.frombuffer(flags, np.int8).reshape(len(ends), 3, count)
    ticked, running, succeeded = stacked.swapaxes(0, 1)
    codes = np.array(ends, np.intc)[:, None] - np.maximum(running + running, succeeded)
    taken = ticked.view(bool).T.ravel().nonzero()[0]
    return np.add.reduce(ticked, 0, np.intc).tolist(), codes.T.take(taken).tobytes()


def _seen_by(walk: Walk, chosen: Array | None) -> list[tuple[int, Array, Any]]:
    """What these members saw, or all."""
    found, is_all = [], chosen is None or len(chosen) == np.count_nonzero(walk.thinking)
    for slot, askers, values in (each for each in walk.seen if len(each[1])):
        if chosen is not None and not is_all:
            places = np.minimum(askers.searchsorted(chosen), len(askers) - 1)
            places = places[askers[places] == chosen]
            askers, is_one = askers[places], isinstance(values, ValueBatch)
            parts = tuple(part.take(places) for part in ((values,) if is_one else values))  # type: ignore[union-attr]
            values = parts[0] if is_one else parts
        if isinstance(values, ValueBatch) and isinstance(values.data, LazyValues):
            values = objects(values.data.tolist())
        found.append((slot, walk.ids if len(askers) == len(walk.ids) else walk.ids[askers], values))
    return found
