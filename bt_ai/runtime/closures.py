"""Closures that evaluate names, `and`, `or` and random numbers in one agent's expressions."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from types import MethodType
from typing import Any, NoReturn

from bt_ai.chance import draw
from bt_ai.declarations.types import EntityRef
from bt_ai.language import catalogue
from bt_ai.language.diagnostics import suggest
from bt_ai.language.yaml.literals import EXACT_INTEGER
from bt_ai.runtime.environment import Environment, Evaluate
from bt_ai.runtime.operations import Binary, number, truth

EXACT: dict[str, Binary] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
"""The operators whose meaning for plain numbers is Python's own."""


def reader(op: str, name: str) -> Evaluate:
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
    return operator.attrgetter({"starting": "starting", "it": "item"}.get(op, f"clock.{op}"))


def key_test(name: str, slot: int) -> Evaluate:
    """A short cut for a condition that is only a key, which notes what it saw as others do."""

    def test(env: Environment) -> bool:
        value = env.blackboard[name]
        holds = value if type(value) is bool else value is not None and truth(value)
        env.seen[slot] = (holds, value)
        return holds

    return test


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
            _unread(agent, name, error)
        if type(value) is MethodType:
            _uncalled(name)
        return value

    return read


def attribute_against(name: str, compare: Binary, limit: Any, slot: int) -> Evaluate:
    """A short cut for tests such as `self.hp < 50`, which notes what it saw as others do."""

    def test(env: Environment) -> bool:
        agent = env.agent
        try:
            value = agent[name] if type(agent) is dict else getattr(agent, name)
        except (AttributeError, KeyError) as error:
            _unread(agent, name, error)
        if type(value) is MethodType:
            _uncalled(name)
        if compare(value, limit):
            env.seen[slot] = (True, value, limit)
            return True
        env.seen[slot] = (False, value, limit)
        return False

    return test


def _unread(agent: Any, name: str, error: Exception) -> NoReturn:
    if getattr(error, "name", name) != name:
        raise error
    known = [n for n in (agent if type(agent) is dict else dir(agent)) if n[:1] != "_"]
    fix = _fix_for_entity(agent, name) if isinstance(agent, EntityRef) else ""
    fix = fix or suggest(name, known)
    raise LookupError(f"the agent has no '{name}'. {fix}".strip()) from None


def _fix_for_entity(entity: Any, name: str) -> str:
    if name in entity.blackboard or name in entity.params:
        return f"For its own key or param write just '{name}'."
    pack = catalogue.pack_with_body_field(name)
    return f"It is in the pack '{pack}': add that to 'uses'." if pack else ""


def _uncalled(name: str) -> NoReturn:
    """A method would always count as true."""
    raise TypeError(f"self.{name} is a method. Make it a property, or a @bt_ai.condition")


def first_decisive(parts: list[Evaluate], decisive: bool) -> Evaluate:
    def evaluate(env: Environment) -> Any:
        for part in parts:
            value = part(env)
            holds = value if type(value) is bool else value is not None and truth(value)
            if holds is decisive:
                break
        return value

    return evaluate


def random(site: int, limits: list[Evaluate]) -> Evaluate:
    def evaluate(env: Environment) -> Any:
        fraction = draw(env.clock.seed, env.id + env.item_key, site, env.clock.tick)
        ends = [number(limit(env)) for limit in limits]
        low, high = ends if len(ends) == 2 else (0, ends[0] if ends else 1)
        return low + (high - low) * fraction

    return evaluate


def with_number(op: str, left: Evaluate, fixed: float, in_general: Binary) -> Evaluate:
    """A short cut for the likes of `n + 1`."""
    apply = EXACT[op]

    def evaluate(env: Environment) -> Any:
        a = left(env)
        if type(a) is float or (type(a) is int and -EXACT_INTEGER < a < EXACT_INTEGER):
            result = apply(a, fixed)
            if -EXACT_INTEGER <= result <= EXACT_INTEGER:
                return result
        return in_general(a, fixed)

    return evaluate
