"""Expressions as closures over one agent's Environment."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from types import MethodType
from typing import Any

from bt_ai.chance import draw
from bt_ai.declarations.explained import Explained
from bt_ai.declarations.leaves import Leaf, Param
from bt_ai.declarations.types import EntityRef
from bt_ai.language.diagnostics import suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.plain import show
from bt_ai.runtime import operations
from bt_ai.runtime.environment import Arguments, Environment, Evaluate, WorldSenses
from bt_ai.runtime.operations import ARITHMETIC, COMPARISONS, FUNCTIONS, number, truth
from bt_ai.runtime.trace import detail_slot
from bt_ai.runtime.values import owned

Test = Callable[[Environment], bool]
_NOBODY: Any = None
"""The env for a literal, which never looks at it."""


class ScalarCompiler:
    """Turns an Expr into a function of an Environment. With no `senses`, there is no world."""

    def __init__(self, leaves: Mapping[str, Leaf], senses: WorldSenses | None = None) -> None:
        self._leaves, self._senses = leaves, senses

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
        evaluate = self.value(expr)

        def atom(env: Environment) -> bool:
            value = evaluate(env)
            holds = value if type(value) is bool else truth(value)
            env.seen[slot] = (holds, value)
            return holds

        return atom

    def _comparison(self, expr: Expr) -> Test:
        compare, (left, right), slot = COMPARISONS[expr.op], map(self.value, expr.args), expr.slot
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

        return with_literal if expr.args[1].literal else with_anything

    def number(self, expr: Expr) -> Evaluate:
        evaluate = self.value(expr)
        return lambda env: number(evaluate(env))

    def stored(self, expr: Expr) -> Evaluate:
        """The value for a new owner, such as a key or a message."""
        evaluate = self.value(expr)
        keep = operations.kept_in_world if self._senses else operations.kept
        return (
            evaluate
            if expr.type in ("number", "flag") and expr.args and expr.op != "call"
            else lambda env: keep(evaluate(env))
        )

    def value(self, expr: Expr) -> Evaluate:
        op, name = expr.op, expr.value
        if expr.literal:
            return lambda env: name
        if op == "call":
            return self._call(expr)
        if not expr.args and op not in ("list", "random"):
            return _reader(op, name)
        args = [self.value(arg) for arg in expr.args]
        if op in ARITHMETIC or op in COMPARISONS or op == "index":
            apply, (left, right) = (ARITHMETIC | COMPARISONS).get(op, operations.index), args
            return lambda env: apply(left(env), right(env))
        if op in ("and", "or"):
            return _first_decisive(args, op == "or")
        if op == "if":
            then, test, otherwise = args
            return lambda env: then(env) if truth(test(env)) else otherwise(env)
        if op == "random":
            return _random(name, args)
        function = FUNCTIONS[name] if op == "function" else BUILDERS[op]
        return lambda env: function(*[arg(env) for arg in args])

    def arguments(self, leaf: Leaf, given: Iterable[tuple[str, Expr]]) -> Arguments:
        """A leaf's arguments by name, each in the form that its annotation promises."""
        params = {param.name: param for param in leaf.params}
        given = list(given)
        parts = {n: self._argument(leaf, params.get(n, Param(n)), expr) for n, expr in given}
        fixed = {name: parts.pop(name)(_NOBODY) for name, expr in given if expr.literal}
        if not parts:
            return lambda env: fixed.copy()
        changing = tuple(parts.items())

        def arguments(env: Environment) -> dict[str, Any]:
            values = fixed.copy()
            for name, evaluate in changing:
                values[name] = evaluate(env)
            return values

        return arguments

    def _argument(self, leaf: Leaf, param: Param, expr: Expr) -> Evaluate:
        evaluate = self.value(expr)
        if param.choices and expr.literal:
            choice = param.choices[expr.value]
            return lambda env: choice
        convert = converter(param, leaf.kernel)
        if convert is None and self._senses and not leaf.kernel and _may_be_common(expr):
            convert = owned
        return evaluate if convert is None else lambda env: convert(evaluate(env))

    def _call(self, expr: Expr) -> Evaluate:
        leaf = self._leaves[expr.value]
        arguments = self.arguments(leaf, zip(expr.names, expr.args, strict=True))
        if leaf.kernel:
            return self._senses.sense(expr, arguments) if self._senses else _needs_world(leaf)
        function, site, slot = leaf.function, expr.site, detail_slot(expr)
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
                result, env.seen[slot] = result.value, str(result.reason)
            return operations.answer(result) if is_condition else result

        return call


def _may_be_common(expr: Expr) -> bool:
    """Whether it may give a list that other agents have too."""
    is_plain = expr.type in ("number", "flag", "text") and expr.op != "param"
    return not is_plain and any(part.op in ("param", "shared", "field") for part in expr.walk())


def converter(param: Param, for_kernel: bool) -> Callable[[Any], Any] | None:
    if param.type == "point":
        # A kernel's entity stays one until the order is carried out, so that it can be shown.
        return _checked_place if for_kernel else operations.point
    if param.type == "entity":
        return _entity if for_kernel else lambda entity: entity or None
    if param.type == "flag":
        return truth
    if param.type == "number" and for_kernel:
        return number
    if param.whole:
        return lambda value: int(value) if isinstance(value, float) and value % 1 == 0 else value
    return None


def _checked_place(value: Any) -> Any:
    return (value or None) if isinstance(value, EntityRef) else operations.point(value)


def _entity(value: Any) -> Any:
    if value is not None and not isinstance(value, EntityRef):
        raise TypeError(f"{show(value)} is not an entity")
    return value or None


def no_world(name: str) -> LookupError:
    return LookupError(
        f"'{name}' needs a world. Run it in a Simulation, or pass your own '{name}' in leaves="
    )


def _needs_world(leaf: Leaf) -> Evaluate:
    def refuse(env: Environment) -> Any:
        raise no_world(leaf.name)

    return refuse


BUILDERS: dict[str, Callable[..., Any]] = {
    "not": lambda value: not truth(value),
    "neg": lambda value: ARITHMETIC["*"](value, -1),
    "point": lambda x, y: (number(x), number(y)),
    "list": lambda *items: operations.bounded(list(items)),
}


def _reader(op: str, name: str) -> Evaluate:
    if op == "param":
        return lambda env: env.params[name]
    if op == "key":
        return lambda env: env.blackboard[name]
    if op == "local":
        return lambda env: env.locals.get(name)
    if op == "argument":
        return lambda env: env.arguments[name]
    if op == "shared":
        return lambda env: shared_value(env.shared, name)
    if op == "self":
        return _attribute(name) if name else operator.attrgetter("agent")
    return operator.attrgetter("starting" if op == "starting" else f"clock.{op}")


def shared_value(shared: Mapping[str, Any], name: str) -> Any:
    if name not in shared:
        raise LookupError(f"no shared key '{name}'. Declare it under 'shared:', or pass shared=")
    return shared[name]


def _attribute(name: str) -> Evaluate:
    def read(env: Environment) -> Any:
        agent = env.agent
        try:
            value = agent[name] if type(agent) is dict else getattr(agent, name)
        except (AttributeError, KeyError) as error:
            if getattr(error, "name", name) != name:
                raise
            known = [n for n in (agent if type(agent) is dict else dir(agent)) if n[:1] != "_"]
            raise LookupError(
                f"the agent has no '{name}'. {suggest(name, known)}".strip()
            ) from None
        if type(value) is MethodType:  # it would always count as true
            raise TypeError(f"self.{name} is a method. Make it a property, or a @bt_ai.condition")
        return value

    return read


def _first_decisive(parts: list[Evaluate], decisive: bool) -> Evaluate:
    def evaluate(env: Environment) -> Any:
        for part in parts:
            value = part(env)
            if truth(value) is decisive:
                break
        return value

    return evaluate


def _random(site: int, limits: list[Evaluate]) -> Evaluate:
    def evaluate(env: Environment) -> Any:
        fraction = draw(env.clock.seed, env.id, site, env.clock.tick)
        ends = [number(limit(env)) for limit in limits]
        low, high = ends if len(ends) == 2 else (0, ends[0] if ends else 1)
        return low + (high - low) * fraction

    return evaluate
