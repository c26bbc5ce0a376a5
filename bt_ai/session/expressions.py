"""Expressions typed into the debugger, worked out from a live run or from a frame alone."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from bt_ai.batches import Array
from bt_ai.declarations.leaves import Leaf, Param
from bt_ai.declarations.types import EntityRef
from bt_ai.errors import UsageError
from bt_ai.frames.frame import AgentRecord, ArchetypeInfo, Frame
from bt_ai.language.diagnostics import Fault, LoadError, Position, Report
from bt_ai.language.expressions.expr import COMPARISONS, Expr
from bt_ai.language.expressions.reader import ExpressionReader
from bt_ai.language.expressions.scope import Scope
from bt_ai.language.yaml.values import Scalar
from bt_ai.render.strokes import is_finite
from bt_ai.runtime.environment import Clock, Environment, Evaluate
from bt_ai.runtime.scalar import ScalarCompiler

if TYPE_CHECKING:
    from bt_ai.simulation.population import Population
    from bt_ai.simulation.run import Run


_ONLY_RECALLED = ("call", "query", "places", "paths", "holders")
"""What a frame alone cannot work out."""
_Compiled = TypeVar("_Compiled")


class Unknown(Exception):
    """Stands for a value that could not be worked out, and tells why."""


def _read(
    text: str, leaves: Mapping[str, Leaf], params: Mapping[str, Any], keys: Collection[str]
) -> Expr:
    report = Report()
    try:
        expr = ExpressionReader(Scope(report, leaves, params, keys), "watch").read(
            Scalar(Position("expression"), text)
        )
        report.raise_errors()
    except Fault as fault:
        raise UsageError(f"{fault.message}. {fault.fix}".strip()) from None
    except LoadError as error:
        fault_found = error.diagnostics[0]
        raise UsageError(f"{fault_found.message}. {fault_found.fix}".strip()) from None
    return expr


def _attempt(evaluate: Evaluate, context: Environment) -> Any:
    try:
        return evaluate(context)
    except Exception as error:  # it may run a user's sense, and must not stop the debugger
        return Unknown(str(error))


class AgentExpression:
    """One expression, compiled for each archetype that it is asked of."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._compiled: dict[Hashable, Any] = {}

    def check(self, frame: Frame, run: Run | None, archetypes: Iterable[ArchetypeInfo]) -> None:
        """Raises UsageError unless it means something for at least one of them."""
        faults = []
        for archetype in archetypes:
            try:
                if run is not None and archetype.name in run.groups:
                    self._for_population(run.groups[archetype.name])
                else:
                    self._for_archetype(archetype, frame)
                return
            except UsageError as error:
                faults.append(str(error))
        # The archetype that knows most of its names gets furthest; others stop at the same one.
        raise UsageError(min(faults, key=faults.count) if faults else "there is no such agent")

    def ask(self, frame: Frame, run: Run | None, archetype: ArchetypeInfo, ids: Array) -> list[Any]:
        """A value or an Unknown for each agent. `run`, if given, is at the frame's tick."""
        try:
            if run is not None and archetype.name in run.groups:
                return self._for_population(run.groups[archetype.name]).ask(ids)
            recalled = self._for_archetype(archetype, frame)
        except UsageError as error:
            return [Unknown(str(error))] * len(ids)
        return [recalled.ask(frame, id) for id in ids.tolist()]

    def _for_population(self, population: Population) -> _Live:
        return self._cached((population, population.spec), lambda: _Live(self.text, population))

    def _for_archetype(self, archetype: ArchetypeInfo, frame: Frame) -> _Recalled:
        return self._cached(archetype, lambda: _Recalled(self.text, archetype, frame))

    def _cached(self, key: Hashable, make: Callable[[], _Compiled]) -> _Compiled:
        if key not in self._compiled:
            if len(self._compiled) > 64:
                self._compiled.clear()
            self._compiled[key] = make()
        compiled: _Compiled = self._compiled[key]
        return compiled


class _Live:
    """An expression asked of a running population, with senses apart from those of its trees."""

    def __init__(self, text: str, population: Population) -> None:
        from bt_ai.simulation.senses import Senses  # a game of Brains loads no world

        self._population, spec = population, population.spec
        self._senses = Senses(
            population.run, spec.leaves, population.anyone, population.archetype.name
        )
        keys = list(spec.blackboard)
        if len(population.members):
            keys += map(str, population.engine.blackboard(int(population.members[0])))
        expr = _read(text, spec.leaves, population.params, keys)
        self._reads_keys = any(part.op == "key" for part in expr.walk())
        self._evaluate = ScalarCompiler(spec.leaves, self._senses).value(expr)

    def ask(self, ids: Array) -> list[Any]:
        population, values = self._population, []
        self._senses.begin(population.world.rows_of(ids))
        context = Environment(population.clock, population.params, population.shared)
        for context.place, context.id in enumerate(ids.tolist()):
            context.agent = context.owner = population.entity(context.id)
            if self._reads_keys:
                context.blackboard = population.engine.blackboard(context.id)
            values.append(_attempt(self._evaluate, context))
        population.world.changed()
        return values


class _Recalled(ScalarCompiler):
    """Evaluates an expression from a recorded frame alone.

    With no code at hand, a sense has the value that the tree saw in that tick, if it looked.
    """

    def __init__(self, text: str, archetype: ArchetypeInfo, frame: Frame) -> None:
        super().__init__({})
        self._archetype = archetype
        self._places: dict[str, list[tuple[int, int]]] = {}
        leaves: dict[str, Leaf] = {}
        keys = set()
        for expr in _parts(archetype):
            sides = enumerate(expr.args, 1) if expr.op in COMPARISONS else [(1, expr)]
            for side, part in sides:
                self._places.setdefault(part.text, []).append((expr.slot, side))
            if expr.op == "call":
                params = tuple(
                    Param(name, "text" if arg.op in ("word", "kind") else "any", None)
                    for name, arg in zip(expr.names, expr.args, strict=False)
                )
                if expr.value not in leaves or len(params) > len(leaves[expr.value].params):
                    leaves[expr.value] = Leaf(
                        expr.value, "sense", _not_recorded, params, returns=expr.type
                    )
            elif expr.op == "key":
                keys.add(expr.value)
        own = next((id for id in frame.records if frame.archetype_of(id) is archetype), None)
        keys.update(frame.records[own].blackboard if own else ())
        text, self._aliases = _with_plain_names(text, {*keys, *archetype.key_users})
        keys.update(self._aliases, archetype.key_users)
        self._evaluate = self.value(_read(text, leaves, archetype.params, keys))

    def value(self, expr: Expr) -> Evaluate:
        if not any(part.op in (*_ONLY_RECALLED, "self", "field") for part in expr.walk()):
            return super().value(expr)
        places = self._places.get(expr.text, ())
        otherwise = None if expr.op in _ONLY_RECALLED else super().value(expr)

        holder = self.value(expr.args[0]) if expr.op == "field" else None

        def recall(context: Environment) -> Any:
            for slot, side in places:
                seen = context.seen.get(slot)
                if isinstance(seen, tuple) and len(seen) > side:
                    return seen[side]
            if otherwise is None:
                raise Unknown(f"the tree did not test {expr.text} in this tick")
            if holder is not None and isinstance(holder(context), EntityRef):
                raise Unknown(f"the tree did not read {expr.text} in this tick")
            return otherwise(context)

        return recall

    def ask(self, frame: Frame, id: int) -> Any:
        record: AgentRecord | None = frame.records.get(id)
        row = frame.row(id)
        agent = {name: _plain(column[row].tolist()) for name, column in frame.columns.items()}
        if "velocity" in agent:
            agent["speed"] = math.hypot(*agent["velocity"])
        clock, params = Clock(0), frame.params.get(self._archetype.name, self._archetype.params)
        clock.tick, clock.time, clock.dt = frame.tick, frame.time, 1 / frame.scene.rate
        blackboard = dict(record.blackboard) if record else {}
        blackboard |= {name: blackboard.get(key) for name, key in self._aliases.items()}
        context = Environment(clock, params, frame.shared, agent, id, blackboard)
        context.seen = record.trace.seen if record else {}
        value = _attempt(self._evaluate, context)
        if isinstance(value, Unknown) and record is None:
            return Unknown("its values were not kept at this tick")
        return value


def _with_plain_names(text: str, keys: Iterable[str]) -> tuple[str, dict[str, str]]:
    """py_trees' key `/battery/level` may be written so, or `battery/level` or `battery.level`.

    Returns the text with a plain name in the place of each such key, and the keys by those names.
    """
    aliases: dict[str, str] = {}
    for key in sorted(keys, key=len, reverse=True):
        steps = "[/.]".join(map(re.escape, key.split("/")))
        slash = r"(?:(?<![\w)\]])/)?" if "/" in key else r"(?:^|(?<=[(\[,]))/"
        name = re.sub(r"\W", "_", key) + ("_" if "/" in key else "")
        # Quoted text is matched first, and left as it is.
        pattern = rf"""("[^"]*"|'[^']*')|(?<![\w.]){slash}{steps}(?!\w)"""
        plain = re.sub(pattern, functools.partial(_quoted_or, name), text)
        if plain != text:
            text, aliases[name] = plain, key
    return text, aliases


def _quoted_or(name: str, found: re.Match[str]) -> str:
    return found[1] or name


def _not_recorded(*arguments: object) -> Any:
    raise Unknown("a recording holds no code")


def _plain(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _parts(archetype: ArchetypeInfo) -> Iterator[Expr]:
    for node in archetype.nodes:
        for _, expr in node.remember:
            yield from expr.walk()
        for expr in node.expressions():
            yield from expr.walk()


def as_number(value: Any) -> float:
    """For a plot: a flag is 0 or 1, an entity is its id, and anything else is NaN."""
    if isinstance(value, EntityRef):
        return float(value.id)
    return float(value) if is_finite(value) else math.nan
