"""`best`, `select` and `count` for one agent."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from bt_ai import limits
from bt_ai.chance import item_key
from bt_ai.declarations.types import EntityRef
from bt_ai.language.expressions.expr import Expr
from bt_ai.plain import show
from bt_ai.runtime.environment import Environment, Evaluate, WorldSenses
from bt_ai.runtime.functions import function_of, items_of
from bt_ai.runtime.operations import number, point, truth
from bt_ai.runtime.query_report import PASSED, conditions, measured_side
from bt_ai.runtime.trace import detail_slot

Place = tuple[float, float]
Candidates = tuple[list[Any], Sequence[int], Sequence[float]]
"""The items, a key for each that keeps its draws apart from the others', and their distances."""


def as_float(value: Any) -> float:
    return float(value) if isinstance(value, int | float) and abs(value) < 1e308 else math.nan


def as_score(value: Any) -> float:
    """An item whose score is none or NaN is never the best."""
    return math.nan if value is None else float(number(value))


def check_size(count: int) -> None:
    if count > limits.QUERY_ITEMS:
        most = f"{limits.QUERY_ITEMS:,}"
        raise ValueError(f"a query has {count:,} items, and may have {most}. Give it within=")


def place_of(item: Any) -> Place | None:
    """Where something is, if it is a point or has a position."""
    try:
        return point(item.get("position") if isinstance(item, dict) else item)
    except TypeError:
        return None


def listed(
    source: Any,
    within: float | None,
    origin: Place | None,
    period: Place | None,
    locate: Callable[[Any], Place | None] = place_of,
) -> Candidates:
    """A list's candidates: all but nobody. With no `origin` or position a distance is infinite."""
    items, keys, distances = [], [], []
    for key, item in enumerate(items_of(source)):
        if item is None or (isinstance(item, EntityRef) and not item):
            continue
        distance = math.inf
        if origin is not None and (place := locate(item)) is not None:
            dx, dy = place[0] - origin[0], place[1] - origin[1]
            if period is not None:
                dx, dy = (
                    dx - period[0] * round(dx / period[0]),
                    dy - period[1] * round(dy / period[1]),
                )
            distance = math.sqrt(dx * dx + dy * dy)
        elif within is not None:
            lacking = "the agent" if origin is None else show(item)
            raise TypeError(f"'within' needs positions, and {lacking} has none")
        if within is None or distance <= within:
            items.append(item)
            keys.append(key)
            distances.append(distance)
    return items, keys, distances


class Query:
    """A `best`, `select` or `count` query, compiled for one agent at a time.

    Call it with an Environment.
    """

    def __init__(
        self,
        expr: Expr,
        outer: Callable[[Expr], Evaluate],
        inner: Callable[[Expr], Evaluate],
        senses: WorldSenses | None,
        reports: bool,
    ) -> None:
        """`outer` compiles the parts that are evaluated once, and `inner` those for each item."""
        self._name, self._senses = expr.value, senses
        self._slot = detail_slot(expr) if reports else None
        self._among = outer(expr.args[0])
        self._word: str = expr.args[0].value if expr.args[0].op == "kind" else ""
        """A name that is both a param or key and, it may be, one of a Group's kinds."""
        self._options = {
            name: outer(arg)
            for name in ("within", "up_to", "of", "branch")
            if (arg := expr.named(name)) is not None
        }
        self._tests = list(enumerate(_test(condition, inner) for condition in conditions(expr)))
        self._may_draw = any(part.op in ("random", "pick") or part.site for part in expr.walk())
        score = expr.named("lowest") or expr.named("highest")
        self._score, self._sign = (
            inner(score) if score else None,
            -1 if expr.named("highest") else 1,
        )

    def __call__(self, env: Environment) -> Any:
        is_kind = self._word and env.peers is not None and env.peers.is_kind(self._word)
        source = self._word if is_kind else self._among(env)
        options = {name: evaluate(env) for name, evaluate in self._options.items()}
        items, keys, distances = self._candidates(env, source, options)
        check_size(len(items))
        verdicts, values = self._judged(env, items, keys, distances)
        passed = [place for place, verdict in enumerate(verdicts) if verdict == PASSED]
        chosen = -1
        if self._name == "best":
            scored = (place for place in passed if values[place] == values[place])
            chosen = (min if self._sign > 0 else max)(scored, key=values.__getitem__, default=-1)
        if self._slot is not None:
            details = (
                (items, verdicts, values) if len(items) <= limits.REPORTED_CANDIDATES else ((),) * 3
            )
            env.seen[self._slot] = (len(items), len(passed), chosen, *map(tuple, details))
        if self._name == "best":
            return items[chosen] if chosen >= 0 else None
        if self._name == "select":
            return [items[place] for place in passed]
        return int(min(len(passed), number(options.get("up_to", math.inf))))

    def _candidates(self, env: Environment, source: Any, options: dict[str, Any]) -> Candidates:
        senses, peers = self._senses, env.peers
        within = float(number(options["within"])) if "within" in options else None
        if isinstance(source, str):
            if (finder := senses or peers) is None:
                raise LookupError(
                    f"'{source}' is no list, param, key or sense, and a kind needs a world or a "
                    f"Group. Give {self._name}() a list, or pass your own '{source}' in leaves="
                )
            return finder.members(env, source, math.inf if within is None else within, options)
        origin = None
        locate = place_of if peers is None else lambda item: place_of(item) or peers.place_of(item)
        if within is not None or (self._name == "best" and self._score is None):
            origin = locate(options.get("of", env.agent))
        return listed(source, within, origin, senses.period if senses else None, locate)

    def _judged(
        self, env: Environment, items: list[Any], keys: Sequence[int], distances: Sequence[float]
    ) -> tuple[list[int], list[float]]:
        verdicts, values, score = [PASSED] * len(items), list(distances), self._score
        outer = env.item, env.item_key
        try:
            for place, env.item in enumerate(items if score or self._tests else ()):
                if self._may_draw:
                    env.item_key = item_key(outer[1], keys[place])
                for verdict, test in self._tests:
                    holds, measure = test(env)
                    if not holds:
                        verdicts[place], values[place] = (
                            verdict,
                            math.nan if measure is None else as_float(measure),
                        )
                        break
                else:
                    if score is not None:
                        values[place] = as_score(score(env))
        finally:
            env.item, env.item_key = outer
        return verdicts, values


def _test(
    condition: Expr, compile: Callable[[Expr], Evaluate]
) -> Callable[[Environment], tuple[bool, Any]]:
    """Gives whether it holds, and the measured side if it has one."""
    side = measured_side(condition)
    if side is None:
        evaluate = compile(condition)
        return lambda env: (held if type(held := evaluate(env)) is bool else truth(held), None)
    compare, (left, right) = function_of(condition), map(compile, condition.args)

    def test(env: Environment) -> tuple[bool, Any]:
        a, b = left(env), right(env)
        return compare(a, b), b if side else a

    return test
