"""The world as one archetype's expressions read it: packs' senses, kinds, fields and places.

A sense that depends on nothing but the world is computed once a tick, however many calls are
written alike: by numpy for all thinkers, or by its scalar form for each of a few.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial
from operator import itemgetter
from typing import Any, Protocol

import numpy as np

from bt_ai.declarations.explained import Explained
from bt_ai.declarations.leaves import Leaf
from bt_ai.language.diagnostics import suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.runtime.environment import Arguments, Environment, Evaluate
from bt_ai.runtime.operations import point
from bt_ai.runtime.queries import Candidates
from bt_ai.runtime.scalar import ScalarCompiler, settled
from bt_ai.simulation import scalar_forms
from bt_ai.simulation.scalar_forms import Ask, bound_sense, takes_place
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array
from bt_ai.world.groups import near_one
from bt_ai.world.kernels import ValueBatch, call_kernel, reasons_of, returned

_NO_BATCH = 2**62


class _SharedCall:
    """What all the calls that are written alike share, while their scalar form is in use."""

    __slots__ = ("ask", "result", "turn")

    def __init__(self) -> None:
        self.ask: Ask | None = None
        self.turn = -1
        self.result: Any = None
        """The last answer, and the number of the agent's turn in which it was given."""


class Surroundings(Protocol):
    """The interface of a running scenario, as Senses uses it to read the world."""

    world: EngineWorld
    spec: ScenarioSpec

    @property
    def handles(self) -> Mapping[int, Any]: ...

    def fields_of(self, ids: Array, name: str, as_numbers: bool) -> ValueBatch | None: ...

    def matching(self, kind: str, within: float, of: Any, branch: str) -> Array: ...


class Senses:
    """Reads the world for expressions: in batches between `begin` and `end`, else for one agent."""

    def __init__(
        self,
        run: Surroundings,
        leaves: Mapping[str, Leaf],
        anyone: Environment,
        archetype: str = "",
    ) -> None:
        """`anyone` evaluates the arguments that are the same for all agents."""
        self._run, self.world, self.entity = run, run.world, run.handles.__getitem__
        self.leaves, self._anyone, self._archetype = leaves, anyone, archetype
        self._rows: Array | None = None
        self._arrays: dict[str, ValueBatch] = {}
        self._lists: dict[str, list[Any]] = {}
        self._reasons: dict[str, Callable[[int], str]] = {}
        self._explained: dict[str, list[Any]] = {}
        """As `_lists`, for the calls that gave reasons, so that the others need not ask."""
        self._arguments: dict[Arguments, dict[str, Any]] = {}
        self._shared: dict[str, _SharedCall] = {}
        self._by_name: dict[str, Ask] = {}
        self._size, self._first_turn = _NO_BATCH, 0
        self._few_rows: list[int] = []

    def use(self, leaves: Mapping[str, Leaf]) -> None:
        """Takes the leaves of an edited file."""
        self.leaves, self._shared, self._by_name = leaves, {}, {}

    @property
    def period(self) -> tuple[float, float] | None:
        size = self.world.period
        return None if size is None else (size.item(0), size.item(1))

    @property
    def think_every(self) -> int:
        archetype = self._run.spec.archetypes.get(self._archetype)
        return archetype.think_every if archetype else 1

    def is_kind(self, word: str) -> bool:
        return word in self._run.spec.kinds()

    def named(self, table: str, name: str) -> Any:
        found = getattr(self._run.spec, table)
        if name not in found:
            raise LookupError(
                f"this scenario has no {table}.{name}. {suggest(name, found)}".strip()
            )
        return found[name] if table == "places" else list(found[name])

    def members(
        self, env: Environment, kind: str, within: float, options: Mapping[str, Any]
    ) -> Candidates:
        world = self.world
        if env.id:
            rows, distances = near_one(world, self.entity(env.id).row, kind, within)
        else:  # a question about the whole world, as in `end`
            place, branch = point(options.get("of")), options.get("branch", "")
            rows = self._run.matching(kind, within, place, branch).tolist()
            distances = [math.inf] * len(rows)
        ids = list(map(world.id.item, rows))
        return list(map(self.entity, ids)), ids, distances

    def fields(self, ids: Array, name: str, as_numbers: bool) -> ValueBatch | None:
        return self._run.fields_of(ids, name, as_numbers)

    def begin(self, rows: Array) -> None:
        """These agents are about to ask. An Environment's `place` is its index among them."""
        if self._rows is not None:
            self.end()
        self._rows, self._size = rows, len(rows)
        if self._size <= scalar_forms.FEW_AGENTS:
            self._first_turn += len(self._few_rows)
            self._few_rows = rows.tolist()

    def end(self) -> None:
        self._rows, self._size = None, _NO_BATCH
        self._arrays.clear()
        self._lists.clear()
        self._arguments.clear()
        if self._reasons:
            self._reasons.clear()
            self._explained.clear()

    def for_all(self, call: Expr) -> Callable[[], ValueBatch] | None:
        """None if the call depends on an agent's own memory or code, or on chance."""
        call = settled(call, self)
        leaf = self.leaves[call.value] if call.op == "call" else None
        if leaf is None or not leaf.kernel:
            return None
        nested, fixed = {}, []
        for name, arg in zip(call.names, call.args, strict=True):
            if settled(arg, self).uniform:
                fixed.append((name, arg))
            elif (inner := self.for_all(arg)) is not None:
                nested[name] = inner
            else:
                return None
        uniform = ScalarCompiler(self.leaves, self).arguments(leaf, fixed)
        key, arrays = _key(call), self._arrays

        def compute() -> ValueBatch:
            if key not in arrays:
                assert self._rows is not None, "no batch has begun"
                given = {}
                for name, value in uniform(self._anyone).items() if fixed else ():
                    given[name] = tuple.__new__(ValueBatch, ("same", value))
                for name, inner in nested.items():
                    given[name] = inner()
                result = call_kernel(leaf, self.world, self._rows, given)
                arrays[key] = returned(leaf, result, len(self._rows))
                if type(result) is Explained:
                    self._reasons[key] = reasons_of(result)
            return arrays[key]

        return compute

    def reasons(self, call: Expr) -> Callable[[], Callable[[int], str] | None]:
        """Finds, by place, the reasons that a call which `for_all` has computed gave, if any."""
        return partial(self._reasons.get, _key(call))

    def once_a_tick(self, arguments: Arguments) -> Arguments:
        known = self._arguments

        def shared(env: Environment) -> dict[str, Any]:
            if shared in known:
                return known[shared]
            values = arguments(env)
            return values if self._rows is None else known.setdefault(shared, values)

        return shared

    def sense(self, call: Expr, compiler: ScalarCompiler, reason_slot: int | None) -> Evaluate:
        """Arguments are compiled when they are first needed, since most calls use only one way."""
        alone = self._alone(call, compiler, reason_slot)
        if not self._is_for_all(call):
            return alone
        key, lists, leaf = _key(call), self._lists, self.leaves[call.value]
        together = self._together(call, key, reason_slot)
        shared = self._shared.get(key) or self._shared.setdefault(key, _SharedCall())
        few, handles = scalar_forms.FEW_AGENTS if leaf.scalar_form else -1, self._run.handles
        gives_id = leaf.returns == "entity"

        def look_up(env: Environment) -> Any:
            if key in lists:
                return lists[key][env.place]
            if self._size > few:
                return alone(env) if self._rows is None else together(env)
            turn = self._first_turn + env.place
            if shared.turn != turn:
                if shared.ask is None:
                    shared.ask = self._bound(call, compiler.for_items())
                shared.result = shared.ask(env, self._few_rows[env.place])
                shared.turn = turn
            value = shared.result
            if type(value) is Explained:
                value = _noted(value, env, reason_slot)
            return handles[value] if gives_id and type(value) is int else value

        return look_up

    def _together(self, call: Expr, key: str, reason_slot: int | None) -> Evaluate:
        """Answers one agent by working it out for the whole batch."""
        lists, explained, reasons = self._lists, self._explained, self._reasons
        batch: Any = None

        def answer(env: Environment) -> Any:
            nonlocal batch
            batch = batch or self.for_all(call)
            if (values := explained.get(key)) is None:
                many = batch()
                if many.form == "entity":
                    values = list(map(self.entity, many.data.tolist()))
                else:
                    values = many.items(self._size, self.entity)
            if key not in reasons:
                lists[key] = values
            else:
                explained[key] = values
                if reason_slot is not None:
                    env.seen[reason_slot] = reasons[key](env.place)
            return values[env.place]

        return answer

    def _alone(self, call: Expr, compiler: ScalarCompiler, reason_slot: int | None) -> Evaluate:
        """Answers one agent by working it out for that agent."""
        gives_id, handles = self.leaves[call.value].returns == "entity", self._run.handles
        ask: Ask | None = None

        def answer(env: Environment) -> Any:
            nonlocal ask
            if ask is None:
                ask = self._bound(call, compiler)
            value = ask(env, env.agent.row)
            if type(value) is Explained:
                value = _noted(value, env, reason_slot)
            return handles[value] if gives_id and type(value) is int else value

        return answer

    def _bound(self, call: Expr, compiler: ScalarCompiler) -> Ask:
        leaf, given = self.leaves[call.value], dict(zip(call.names, call.args, strict=True))
        if leaf.scalar_form is None:
            arguments = compiler.arguments(leaf, given.items())
            return lambda env, row: self._by_one_row(leaf, arguments(env), row)
        parts = {
            # A point is checked as it is turned into a place.
            p.name: compiler.value(expr) if takes_place(p) else compiler.argument(leaf, p, expr)
            for p in leaf.params
            if (expr := given.get(p.name)) is not None
        }
        return bound_sense(leaf, self.world, parts)

    def _by_one_row(self, leaf: Leaf, arguments: dict[str, Any], row: int) -> Any:
        """A sense's array form, with the result that a scalar form would give."""
        given = {key: ValueBatch("same", value) for key, value in arguments.items()}
        result = call_kernel(leaf, self.world, np.array([row]), given)
        value = returned(leaf, result, 1).items(1, self.entity)[0]
        return Explained(value, result.reason) if type(result) is Explained else value

    def _is_for_all(self, call: Expr) -> bool:
        call = settled(call, self)
        if call.op != "call" or not self.leaves[call.value].kernel:
            return False
        return all(
            arg.literal or settled(arg, self).uniform or self._is_for_all(arg) for arg in call.args
        )

    def for_one(self, name: str, id: int, arguments: dict[str, Any]) -> Any:
        """For a user's Python leaf, which gives a value for each param."""
        leaf = self.leaves[name]
        if name not in self._by_name:
            getters = {param.name: itemgetter(param.name) for param in leaf.params}
            self._by_name[name] = (
                bound_sense(leaf, self.world, getters)
                if leaf.scalar_form
                else partial(self._by_one_row, leaf)
            )
        value = self._by_name[name](arguments, self.entity(id).row)
        value = value.value if type(value) is Explained else value
        return self.entity(value) if leaf.returns == "entity" and type(value) is int else value


def _noted(result: Explained, env: Environment, slot: int | None) -> Any:
    """The value itself, once its reason is kept for `why`."""
    if slot is not None:
        env.seen[slot] = reasons_of(result)(0)
    return result.value


def _key(expr: Expr) -> str:
    """The same for calls that give the same value. A word and a param can be written alike."""
    return f"{expr.op} {expr.value!r} {expr.names} ({', '.join(map(_key, expr.args))})"
