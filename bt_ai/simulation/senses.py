"""The world as one archetype's expressions read it: packs' senses, kinds, fields and places.

A sense that depends on nothing but the world is computed for all thinkers, once a tick.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Protocol

import numpy as np

from bt_ai.declarations.explained import Explained
from bt_ai.declarations.leaves import Leaf
from bt_ai.declarations.types import EntityRef
from bt_ai.language.diagnostics import suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.runtime.environment import Arguments, Environment, Evaluate
from bt_ai.runtime.operations import point
from bt_ai.runtime.queries import Candidates
from bt_ai.runtime.scalar import ScalarCompiler, settled
from bt_ai.world.engine_world import EngineWorld
from bt_ai.world.geometry import Array
from bt_ai.world.groups import near_one
from bt_ai.world.kernels import ValueBatch, call_kernel, reasons_of, returned

FEW_AGENTS = 8
"""Up to this many, asking each by a leaf's scalar form is quicker than asking all by numpy."""
_Answer = tuple[Any, Callable[[int], str] | None]
"""A sense's value for one agent, and what gives its reason."""


class Surroundings(Protocol):
    """The interface of a running scenario, as Senses uses it to read the world."""

    world: EngineWorld
    spec: ScenarioSpec

    def entity(self, id: int) -> Any: ...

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
        self._run, self.world, self.entity = run, run.world, run.entity
        self.leaves, self._anyone, self._archetype = leaves, anyone, archetype
        self._rows: Array | None = None
        self._arrays: dict[str, ValueBatch] = {}
        self._lists: dict[str, list[Any]] = {}
        self._reasons: dict[str, Callable[[int], str]] = {}
        self._explained: dict[str, list[Any]] = {}
        """As `_lists`, for the calls that gave reasons, so that the others need not ask."""
        self._answers: dict[tuple[str, int], _Answer] = {}
        """By call and id, when there are so few agents that each is asked alone."""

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
            rows = self._run.matching(
                kind, within, point(options.get("of")), options.get("branch", "")
            )
            distances = np.full(len(rows), np.inf)
        ids = world.id.take(rows).tolist()
        return list(map(self.entity, ids)), ids, distances.tolist()

    def fields(self, ids: Array, name: str, as_numbers: bool) -> ValueBatch | None:
        return self._run.fields_of(ids, name, as_numbers)

    def begin(self, rows: Array) -> None:
        """These agents are about to ask. An Environment's `place` is its index among them."""
        if self._arrays or self._answers:
            self.end()
        self._rows = rows

    def end(self) -> None:
        self._rows = None
        self._arrays.clear()
        self._lists.clear()
        self._answers.clear()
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
                    given[name] = ValueBatch("same", value)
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

    def sense(self, call: Expr, arguments: Arguments, reason_slot: int | None) -> Evaluate:
        key, lists, explained, reasons = _key(call), self._lists, self._explained, self._reasons
        leaf, answers = self.leaves[call.value], self._answers
        for_one = self._asker(leaf)

        def ask(env: Environment) -> Any:
            value, reason = for_one(env.agent, arguments(env))
            if reason is not None and reason_slot is not None:
                env.seen[reason_slot] = reason(0)
            return value

        if not self._is_for_all(call):
            return ask
        # Each is compiled when it is first needed, since most calls only ever use one.
        batch: Any = None
        quiet: Any = None
        # A private sense's scalar form may be no more than its array form for one row.
        few = -1 if leaf.scalar_form is None else 2 if leaf.is_private else FEW_AGENTS

        def look_up(env: Environment) -> Any:
            nonlocal batch, quiet
            if key in lists:
                return lists[key][env.place]
            rows = self._rows
            if rows is None:
                return ask(env)
            if len(rows) <= few:
                if (answer := answers.get((key, env.id))) is None:
                    quiet = quiet or self._quiet_arguments(leaf, call)
                    answer = answers[key, env.id] = for_one(env.agent, quiet(env))
                if answer[1] is not None and reason_slot is not None:
                    env.seen[reason_slot] = answer[1](0)
                return answer[0]
            batch = batch or self.for_all(call)
            values = explained[key] if key in explained else batch().items(len(rows), self.entity)
            if key not in reasons:
                lists[key] = values
            else:
                explained[key] = values
                if reason_slot is not None:
                    env.seen[reason_slot] = reasons[key](env.place)
            return values[env.place]

        return look_up

    def _quiet_arguments(self, leaf: Leaf, call: Expr) -> Arguments:
        """Those of a call for all, which leave no notes. `place_of` will check the points."""
        compiler = ScalarCompiler(self.leaves, self).for_items()
        given = dict(zip(call.names, call.args, strict=True))
        names = [p.name for p in leaf.params if p.type == "point" and not p.with_ids]
        points = [(name, compiler.value(given.pop(name))) for name in names if name in given]
        others = compiler.arguments(leaf, given.items())

        def arguments(env: Environment) -> dict[str, Any]:
            values = others(env) if given else {}
            for name, evaluate in points:
                values[name] = evaluate(env)
            return values

        return arguments

    def _is_for_all(self, call: Expr) -> bool:
        call = settled(call, self)
        if call.op != "call" or not self.leaves[call.value].kernel:
            return False
        return all(settled(arg, self).uniform or self._is_for_all(arg) for arg in call.args)

    def for_one(self, name: str, id: int, arguments: dict[str, Any]) -> Any:
        return self._asker(self.leaves[name])(self.entity(id), arguments)[0]

    def _asker(self, leaf: Leaf) -> Callable[[Any, dict[str, Any]], _Answer]:
        """Makes the function that asks a sense about one entity. It uses up the arguments."""
        world, entity, scalar_form = self.world, self.entity, leaf.scalar_form
        points = [p.name for p in leaf.params if p.type == "point" and not p.with_ids]
        gives_id = leaf.returns == "entity"

        def ask(agent: Any, arguments: dict[str, Any]) -> _Answer:
            if scalar_form is None or (
                world.groups and any(map(world.is_group, arguments.values()))
            ):
                given = {key: ValueBatch("same", value) for key, value in arguments.items()}
                result = call_kernel(leaf, world, np.array([agent.row]), given)
                value = returned(leaf, result, 1).items(1, entity)[0]
                return value, reasons_of(result) if type(result) is Explained else None
            for name in points:
                arguments[name] = place_of(arguments[name])
            value, reason = scalar_form(world, agent.row, **arguments), None
            if type(value) is Explained:
                value, reason = value.value, reasons_of(value)
            if gives_id and type(value) is int:
                value = entity(value) if value else None
            return value, reason

        return ask


def place_of(value: Any) -> tuple[float, float] | None:
    """As `point`, with short cuts for an entity and for a pair of floats."""
    if isinstance(value, EntityRef):
        return value.position if value else None  # type: ignore[attr-defined]
    if type(value) is tuple and len(value) == 2:
        x, y = value
        if type(x) is float and type(y) is float and abs(x + y) < math.inf:
            return value
    return point(value)


def _key(call: Expr) -> str:
    """The same for calls that give the same value. A word and a param can be written alike."""
    return f"{call.text} {call.names} {[part.op for part in call.walk()]}"
