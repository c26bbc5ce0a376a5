"""`best`, `select` and `count` for many agents at once: the array form of runtime/queries.py."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from bt_ai import limits
from bt_ai.crowd.askers import Askers, Candidates
from bt_ai.crowd.values import LazyValues, numbers, packed, spread, written
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime import queries
from bt_ai.runtime.functions import function_of, ring_directions
from bt_ai.runtime.query_report import PASSED, QueryReport, conditions, measured_side
from bt_ai.runtime.trace import detail_slot
from bt_ai.world.geometry import Array, length
from bt_ai.world.groups import BLOCK_PAIRS, member_blocks
from bt_ai.world.kernels import ValueBatch, as_array, objects

Evaluate = Callable[[Array], ValueBatch]


class Compiler(Protocol):
    """The part of an ArrayCompiler's interface that a query uses."""

    @property
    def askers(self) -> Askers: ...
    def value(self, expr: Expr) -> Evaluate: ...
    def measure(self, expr: Expr) -> Evaluate: ...
    def number(self, expr: Expr) -> Callable[[Array], Array]: ...
    def operator(self, expr: Expr) -> Callable[..., ValueBatch]: ...
    def truth(self, many: ValueBatch, members: Array) -> Array: ...


class _Block(NamedTuple):
    """The items that a query considers for some of the agents who ask it, in order of agent."""

    who: Array
    """The asker's place among all who asked."""
    items: ValueBatch
    keys: Array
    distances: Array

    def where(self, places: Array) -> _Block:
        who, keys, distances = (each.take(places) for each in (self.who, self.keys, self.distances))
        return _Block(who, self.items.take(places), keys, distances)


class ArrayQuery:
    """A `best`, `select` or `count` query, compiled to run for many agents at once.

    Its `where` and score are evaluated once for all pairs of a block.
    """

    def __init__(
        self, expr: Expr, outer: Compiler, inner: Compiler, candidates: Candidates, reports: bool
    ) -> None:
        self._name, self._askers, self._candidates = expr.value, outer.askers, candidates
        self._host, self._slot = outer.askers.crowd.host, detail_slot(expr) if reports else None
        among, within, up_to = expr.args[0], expr.named("within"), expr.named("up_to")
        self._ring = among if (among.op, among.value) == ("function", "ring") else None
        self._sources = [outer.value(part) for part in (among.args if self._ring else (among,))]
        self._within = outer.number(within) if within else None
        self._up_to = outer.number(up_to) if up_to else None
        self._tests = [_test(condition, inner) for condition in conditions(expr)]
        score = expr.named("lowest") or expr.named("highest")
        self._score = inner.measure(score) if score else None
        self._sign = -1 if expr.named("highest") else 1

    def __call__(self, indices: Array) -> ValueBatch:
        count, entity = len(indices), self._host.entity
        reports = _Reports(count, entity)
        best = spread(ValueBatch("same", None), count)
        lists: list[list[Any]] = [[] for _ in range(count if self._name == "select" else 0)]
        for block in self._blocks(indices):
            totals = np.bincount(block.who, minlength=count)
            reports.total += totals
            if totals.max() > limits.QUERY_ITEMS:
                block = self._without_excess(block, indices, totals)
            if not len(block.who):
                continue
            passed, verdicts, values = self._judged(block, indices)
            who = block.who.take(passed)
            reports.passed += np.bincount(who, minlength=count)
            if self._name == "best":
                chosen = passed.take(_first_lowest(who, self._sign * values.take(passed)))
                winners = block.who.take(chosen)
                reports.chosen[winners] = chosen - (totals.cumsum() - totals).take(winners)
                best = written(best, winners, block.items.take(chosen), entity)
            elif self._name == "select":
                items = block.items.take(passed).items(len(passed), entity)
                for place, item in zip(who.tolist(), items, strict=True):
                    lists[place].append(item)
            if self._slot is not None:
                reports.keep(block, verdicts, values)
        if self._slot is not None:
            lazy = ValueBatch("object", LazyValues(reports.of, np.arange(count)))
            self._askers.crowd.walk.seen.append((self._slot, indices, lazy))
        if self._name != "count":
            return best if self._name == "best" else objects(lists)
        most = self._up_to(indices) if self._up_to else np.inf
        return ValueBatch("number", np.fmin(reports.passed, most).astype(np.int64))

    def _blocks(self, indices: Array) -> Iterator[_Block]:
        sources = [source(indices) for source in self._sources]
        within, rows = self._within(indices) if self._within else None, self._askers.rows(indices)
        if self._ring and (rings := self._rings(rows, within, *sources)) is not None:
            yield from rings
            return
        (source, *_), everyone = sources, np.arange(len(indices))
        if self._ring:
            source = self._askers.apply(indices, function_of(self._ring), *sources, spare=None)
        if source.form == "same" and isinstance(source.data, str):
            yield from self._members(source.data, everyone, rows, within)
            return
        values = source.items(len(indices), self._host.entity)
        kinds = np.array([value if isinstance(value, str) else None for value in values], object)
        for kind in dict.fromkeys(kinds.tolist()):
            places = everyone[kinds == kind]
            if kind is not None:
                yield from self._members(kind, places, rows, within)
                continue
            for start in range(0, len(places), 1000):
                yield self._listed(places[start : start + 1000], values, indices, rows, within)

    def _members(
        self, kind: str, places: Array, rows: Array, within: Array | None
    ) -> Iterator[_Block]:
        world, radius = self._host.world, np.inf if within is None else within.take(places)
        for pairs in member_blocks(world, rows.take(places), kind, radius):
            ids = world.id.take(pairs.other)
            who = pairs.who if len(places) == len(rows) else places.take(pairs.who)
            yield _Block(who, ValueBatch("entity", ids), ids, pairs.distance)

    def _rings(
        self,
        rows: Array,
        within: Array | None,
        centre: ValueBatch,
        radius: ValueBatch,
        count: ValueBatch,
    ) -> Iterator[_Block] | None:
        """None unless the arguments are plain enough for arrays."""
        world, radii = self._host.world, numbers(radius)
        is_count = count.form == "same" and type(count.data) is int
        if centre.form not in ("entity", "point") or radii is None or not is_count:
            return None
        if not 0 < count.data <= limits.RING_POINTS:
            return None
        directions = np.array(ring_directions(count.data))
        centres, radii = (
            as_array(world, "point", centre, len(rows)),
            np.full(len(rows), radii, float),
        )
        placed = (np.isfinite(centres).all(axis=1) & np.isfinite(radii)).nonzero()[0]

        def block(places: Array) -> _Block:
            who, keys = places.repeat(count.data), np.tile(np.arange(count.data), len(places))
            points = centres.take(who, axis=0) + radii.take(who)[:, None] * directions.take(
                keys, axis=0
            )
            distances = np.full(len(who), np.inf)
            if self._needs_distances:
                distances = length(world.offset(rows.take(who), points))
            found = _Block(who, ValueBatch("point", points), keys, distances)
            return (
                found
                if within is None
                else found.where((distances <= within.take(who)).nonzero()[0])
            )

        step = BLOCK_PAIRS // count.data
        return (block(placed[start : start + step]) for start in range(0, len(placed), step))

    @property
    def _needs_distances(self) -> bool:
        return self._within is not None or (self._name == "best" and self._score is None)

    def _listed(
        self, places: Array, lists: list[Any], indices: Array, rows: Array, within: Array | None
    ) -> _Block:
        world, period = self._host.world, self._host.senses.period

        def candidates(n: int) -> queries.Candidates:
            place = places[n]
            origin = tuple(world.position[rows[place]].tolist()) if self._needs_distances else None
            reach = None if within is None else within.item(place)
            return queries.listed(lists[place], reach, origin, period)

        found = self._askers.for_each(indices.take(places), candidates, ([], [], []))
        items, keys, distances = (list(itertools.chain(*part)) for part in zip(*found, strict=True))
        who = places.repeat([len(each[0]) for each in found])
        return _Block(who, objects(items), np.array(keys, np.int64), np.array(distances, float))

    def _without_excess(self, block: _Block, indices: Array, totals: Array) -> _Block:
        """Fails those with too many candidates, and leaves theirs out, of `totals` too."""
        self._askers.for_each(indices, lambda place: queries.check_size(totals.item(place)))
        totals[totals > limits.QUERY_ITEMS] = 0
        return block.where(totals.take(block.who).nonzero()[0])

    def _judged(self, block: _Block, indices: Array) -> tuple[Array, Array, Array]:
        """The pairs that passed; and for all pairs, a QueryReport's verdicts and values."""
        candidates, items = self._candidates, block.items
        candidates.owners, candidates.keys = indices.take(block.who), block.keys
        candidates.originals = items
        candidates.items = packed(items.data.tolist()) if items.form == "object" else items
        passed, values = np.arange(len(block.who)), block.distances.copy()
        verdicts = np.full(len(passed), PASSED, np.int16)
        for verdict, test in enumerate(self._tests):
            if len(passed):
                holds, measures = test(passed)
                refused = (~holds).nonzero()[0]
                pairs = passed.take(refused)
                verdicts[pairs], values[pairs] = verdict, self._floats(measures.take(refused))
                passed = passed.compress(holds)
        if self._score is not None and len(passed):
            scores = self._score(passed)
            if numbers(scores) is None:
                scores = candidates.apply(passed, queries.as_score, scores)
            values[passed] = scores.data
        return passed, verdicts, values

    def _floats(self, many: ValueBatch) -> Any:
        if many.form == "object":
            return [queries.as_float(value) for value in many.data.tolist()]
        return np.nan if numbers(many) is None else many.data


def _test(condition: Expr, compiler: Compiler) -> Callable[[Array], tuple[Array, ValueBatch]]:
    side = measured_side(condition)
    if side is None:
        evaluate, nothing = compiler.value(condition), ValueBatch("same", None)
        return lambda pairs: (compiler.truth(evaluate(pairs), pairs), nothing)
    compare, parts = compiler.operator(condition), list(map(compiler.measure, condition.args))

    def test(pairs: Array) -> tuple[Array, ValueBatch]:
        values = [part(pairs) for part in parts]
        return compiler.truth(compare(pairs, *values), pairs), values[side]

    return test


def _first_lowest(who: Array, scores: Array) -> Array:
    """For each run of equal `who`, the index of its first lowest score, unless all are NaN."""
    if not len(who):
        return who
    is_start = np.concatenate([[True], who[1:] != who[:-1]])
    lowest = np.fmin.reduceat(scores, is_start.nonzero()[0])
    tied = (scores == lowest.take(is_start.cumsum() - 1)).nonzero()[0]
    first: Array = tied[np.diff(who.take(tied), prepend=-1) != 0]
    return first


class _Reports:
    """The arrays from which any asker's QueryReport can be made later."""

    def __init__(self, count: int, entity: Callable[[int], Any]) -> None:
        self.total, self.passed = np.zeros(count, np.int64), np.zeros(count, np.int64)
        self.chosen, self._block_of = np.full(count, -1), np.full(count, -1)
        self._blocks: list[tuple[Array, ValueBatch, Array, Array]] = []
        self._entity = entity

    def keep(self, block: _Block, verdicts: Array, values: Array) -> None:
        who, items = block.who, block.items
        if self.total.max() > limits.REPORTED_CANDIDATES:
            few = (self.total.take(who) <= limits.REPORTED_CANDIDATES).nonzero()[0]
            who, items, verdicts, values = who[few], items.take(few), verdicts[few], values[few]
        self._block_of[who] = len(self._blocks)
        self._blocks.append((who, items, verdicts, values))

    def of(self, place: int) -> tuple[Any, ...]:
        counts = self.total.item(place), self.passed.item(place), self.chosen.item(place)
        if self._block_of[place] < 0:
            return tuple(QueryReport(*counts))
        who, items, verdicts, values = self._blocks[self._block_of[place]]
        own = np.arange(counts[0]) + who.searchsorted(place)
        details = (
            items.take(own).items(len(own), self._entity),
            verdicts[own].tolist(),
            values[own].tolist(),
        )
        return (*counts, *map(tuple, details))
