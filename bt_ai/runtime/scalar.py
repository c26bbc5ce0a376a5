"""Expressions as closures over an Environment, for one agent at a time."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bt_ai.declarations.explained import Explained
from bt_ai.declarations.leaves import Leaf, Param
from bt_ai.declarations.types import EntityRef
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime import closures, operations
from bt_ai.runtime.conversions import converter
from bt_ai.runtime.environment import Arguments, Environment, Evaluate, WorldSenses
from bt_ai.runtime.functions import function_of, picked
from bt_ai.runtime.operations import COMPARISONS, number, truth
from bt_ai.runtime.queries import Query
from bt_ai.runtime.trace import detail_slot, noted_parts
from bt_ai.runtime.values import owned

_NUMBERS = frozenset((int, float, bool))
_UNCHANGING = _NUMBERS | {str, type(None)}
Test = Callable[[Environment], bool]
_NOBODY: Any = None
"""The Environment for a literal, which never looks at it."""


class ScalarCompiler:
    """Turns an Expr into a function of an Environment. With no `senses`, there is no world."""

    def __init__(self, leaves: Mapping[str, Leaf], senses: WorldSenses | None = None) -> None:
        self._leaves, self._senses = leaves, senses
        self._noted: Mapping[int, bool] = {}
        self._reports = True

    def test(self, expr: Expr) -> Test:
        """A condition that notes in `seen` what each of its parts was."""
        slot = expr.slot
        if expr.op in COMPARISONS:
            return self._comparison(expr)
        if expr.op == "not":
            inner = self.test(expr.args[0])
            return lambda env: not inner(env)
        if expr.op in ("and", "or"):
            parts, decisive = [self.test(arg) for arg in expr.args], expr.op == "or"

            def joined(env: Environment) -> bool:
                for part in parts:
                    if part(env) is decisive:
                        return decisive
                return not decisive

            return joined
        if expr.op == "key" and slot not in self._noted:
            return closures.key_test(expr.value, slot)
        evaluate = self.value(expr)

        def atom(env: Environment) -> bool:
            value = evaluate(env)
            holds = value if type(value) is bool else value is not None and truth(value)
            env.seen[slot] = (holds, value)
            return holds

        return atom

    def _comparison(self, expr: Expr) -> Test:
        compare, (left, right), slot = function_of(expr), map(self.value, expr.args), expr.slot
        limit = expr.args[1].value

        def with_anything(env: Environment) -> bool:
            a, b = left(env), right(env)
            holds = True if compare(a, b) else False  # noqa: SIM210 - quicker than bool()
            env.seen[slot] = (holds, a, b)
            return holds

        def with_literal(env: Environment) -> bool:
            a = left(env)
            holds = True if compare(a, limit) else False  # noqa: SIM210
            env.seen[slot] = (holds, a, limit)
            return holds

        def with_param(env: Environment) -> bool:
            a, b = left(env), env.params[limit]
            holds = True if compare(a, b) else False  # noqa: SIM210
            env.seen[slot] = (holds, a, b)
            return holds

        if not expr.args[1].literal:
            return with_param if expr.args[1].op == "param" else with_anything
        side = expr.args[0]
        if side.op == "self" and side.value and side.slot not in self._noted:
            return closures.attribute_against(side.value, compare, limit, slot)
        return with_literal

    def number(self, expr: Expr) -> Evaluate:
        evaluate = self.value(expr)
        return lambda env: value if type(value := evaluate(env)) in _NUMBERS else number(value)

    def stored(self, expr: Expr) -> Evaluate:
        """The value for a new owner, such as a key or a message."""
        evaluate = self.value(expr)
        if _gives_a_number(expr):
            return evaluate
        keep = operations.kept_in_world if self._senses else operations.kept
        return lambda env: value if type(value := evaluate(env)) in _UNCHANGING else keep(value)

    def remembered(self, expr: Expr) -> Evaluate:
        """As `stored`, and notes in `seen` the value and those that made it."""
        compiler, slot = copy.copy(self), expr.slot
        compiler._noted = noted_parts(expr)
        if expr.op in COMPARISONS:
            return compiler._comparison(expr)
        evaluate = compiler._value(settled(expr, self._senses))
        keep = operations.kept_in_world if self._senses else operations.kept

        def remember(env: Environment) -> Any:
            value = evaluate(env)
            env.seen[slot] = (True, value)
            is_safe = type(value) in _UNCHANGING or isinstance(value, EntityRef)
            return value if is_safe else keep(value)

        return remember

    def for_items(self) -> ScalarCompiler:
        """For what is evaluated once for each item of a query, which leaves no notes."""
        compiler = copy.copy(self)
        compiler._noted, compiler._reports = {}, False
        return compiler

    def value(self, expr: Expr) -> Evaluate:
        slot, is_test = expr.slot, self._noted.get(expr.slot)
        if is_test is None:
            return self._value(settled(expr, self._senses))
        if expr.op in COMPARISONS:
            return self._comparison(expr)
        evaluate = self._value(settled(expr, self._senses))

        def noted(env: Environment) -> Any:
            value = evaluate(env)
            holds = not is_test or (value if type(value) is bool else truth(value))
            env.seen[slot] = (holds, value)
            return value

        return noted

    def _value(self, expr: Expr) -> Evaluate:
        op, name, senses = expr.op, expr.value, self._senses
        if expr.literal:
            return lambda env: name
        if op == "call":
            return self._call(expr)
        if op == "query":
            return Query(expr, self.value, self.for_items().value, senses, self._reports)
        if op in ("places", "paths"):
            return (lambda env: senses.named(op, name)) if senses else _needs_scenario(expr)
        if op == "dt" and senses:
            return lambda env: env.clock.dt * senses.think_every
        if not expr.args and op not in ("list", "random"):
            return closures.reader(op, name)
        args = [self.value(arg) for arg in expr.args]
        if op == "holders":
            return lambda env: env.holders(args[0](env), args[1](env))
        if op in ("and", "or"):
            return closures.first_decisive(args, op == "or")
        if op == "if":
            then, test, otherwise = args
            return lambda env: then(env) if truth(test(env)) else otherwise(env)
        if op == "random":
            return closures.random(name, args)
        if op == "pick":
            fraction = closures.random(name, [])
            return lambda env: picked(args[0](env), fraction(env))
        function = function_of(expr)
        if op == "field":
            return (_field_in_world if senses else _field)(args[0], name, function)
        if len(args) == 1:
            (only,) = args
            return lambda env: function(only(env))
        if len(args) == 2:
            (left, right), fixed = args, expr.args[1].value
            if op in closures.EXACT and expr.args[1].literal and type(fixed) in (int, float):
                return closures.with_number(op, left, fixed, function)
            if expr.args[1].literal:
                return lambda env: function(left(env), fixed)
            return lambda env: function(left(env), right(env))
        return lambda env: function(*[arg(env) for arg in args])

    def arguments(self, leaf: Leaf, given: Iterable[tuple[str, Expr]]) -> Arguments:
        """A leaf's arguments by name, each in the form that its annotation promises."""
        params = {param.name: param for param in leaf.params}
        given = [(name, settled(expr, self._senses)) for name, expr in given]
        # A param that is wanted as a number is the commonest, and is read with no call.
        numbers = {
            name: expr.value
            for name, expr in given
            if expr.op == "param"
            and leaf.kernel
            and name in params
            and params[name].type == "number"
        }
        parts = {
            name: self.argument(leaf, params.get(name) or Param(name), expr)
            for name, expr in given
            if name not in numbers
        }
        fixed = {name: parts.pop(name)(_NOBODY) for name, expr in given if expr.literal}
        if not parts and not numbers:  # only a user's leaf may have more added to its arguments
            return (lambda env: fixed) if leaf.kernel else lambda env: fixed.copy()
        changing, from_params = tuple(parts.items()), tuple(numbers.items())

        def arguments(env: Environment) -> dict[str, Any]:
            values = fixed.copy()
            for name, evaluate in changing:
                values[name] = evaluate(env)
            for name, param in from_params:
                value = env.params[param]
                values[name] = value if type(value) in _NUMBERS else number(value)
            return values

        if self._senses and leaf.role == "order" and all(expr.uniform for _, expr in given):
            return self._senses.once_a_tick(arguments)
        return arguments

    def argument(self, leaf: Leaf, param: Param, expr: Expr) -> Evaluate:
        expr, convert = settled(expr, self._senses), converter(param, leaf.kernel)
        if expr.literal:
            given = expr.value
            if param.choices:
                given = param.choices[given]
            elif convert is not None:
                given = convert(given)
            return lambda env: given
        if convert is number:
            return self.number(expr)
        evaluate = self.value(expr)
        if convert is None and self._senses and not leaf.kernel and _may_be_common(expr):
            convert = owned
        return evaluate if convert is None else lambda env: convert(evaluate(env))

    def _call(self, expr: Expr) -> Evaluate:
        leaf = self._leaves[expr.value]
        slot = detail_slot(expr) if self._reports else None
        if leaf.kernel:
            return self._senses.sense(expr, self, slot) if self._senses else _needs_world(leaf)
        arguments = self.arguments(leaf, zip(expr.names, expr.args, strict=True))
        function, site = leaf.function, expr.site
        is_bare, is_condition = not expr.args and not leaf.injected, leaf.role == "condition"

        def call(env: Environment) -> Any:
            if is_bare:
                env.site = site
                result = function(env.agent)
            else:
                given = arguments(env)
                if leaf.injected:
                    given["brain"] = env.owner
                env.site = site
                result = function(env.agent, **given)
            if type(result) is bool:
                return result
            if type(result) is Explained:
                if slot is not None:
                    env.seen[slot] = str(result.reason)
                result = result.value
            return operations.answer(result) if is_condition else result

        return call


def _field(owner: Evaluate, name: str, plain: Callable[[Any], Any]) -> Evaluate:
    return lambda env: plain(owner(env)) if env.peers is None else env.peers.field(owner(env), name)


def _field_in_world(owner: Evaluate, name: str, plain: Callable[[Any], Any]) -> Evaluate:
    def read(env: Environment) -> Any:
        value = owner(env)
        return value._field(name) if isinstance(value, EntityRef) else plain(value)

    return read


def settled(expr: Expr, senses: WorldSenses | None) -> Expr:
    """A word that names both a param or key and one of the scenario's kinds is the kind."""
    if senses is None or expr.op not in ("kind", "query"):
        return expr
    if expr.op == "kind":
        is_kind = senses.is_kind(expr.value)
        return Expr("word", expr.value, type="kind", at=expr.at) if is_kind else expr
    plain = expr.named("plain")
    return plain if plain and senses.is_kind(expr.args[0].value) else expr


def _gives_a_number(expr: Expr) -> bool:
    """A sense's annotation and a param's first value are no promise."""
    return expr.type in ("number", "flag") and bool(expr.args) and expr.op != "call"


def _may_be_common(expr: Expr) -> bool:
    """Whether it may give a list that other agents have too."""
    is_plain = expr.type in ("number", "flag", "text") and expr.op != "param"
    return not is_plain and any(part.op in ("param", "shared", "field") for part in expr.walk())


def no_world(name: str) -> LookupError:
    return LookupError(
        f"'{name}' needs a world. Run it in a Simulation, or pass your own '{name}' in leaves="
    )


def _needs_world(leaf: Leaf) -> Evaluate:
    if leaf.false_without_world:
        return lambda env: False

    def refuse(env: Environment) -> Any:
        raise no_world(leaf.name)

    return refuse


def _needs_scenario(expr: Expr) -> Evaluate:
    def refuse(env: Environment) -> Any:
        raise LookupError(f"{expr.text} needs a scenario. Without one, pass the value as a param")

    return refuse
