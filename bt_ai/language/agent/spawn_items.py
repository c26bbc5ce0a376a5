"""Reads a spawn item (what to spawn, and where) in a tree, as the arguments of its order."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from bt_ai.chance import site_key
from bt_ai.declarations.leaves import Leaf
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Fault, Position
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader, param_named
from bt_ai.language.expressions.scope import Passed, declared_name
from bt_ai.language.yaml.values import (
    Scalar,
    Value,
    YamlList,
    YamlMap,
    as_pairs,
    as_text,
    fields,
    is_empty,
)

SETTINGS = ("params", "look", "think_every", "sleep")
"""The keys that make an archetype, which is settled when the scenario loads."""
MAPPINGS = ("blackboard", "body")
"""The keys whose values are expressions by name. The order gets a list of [name, value]."""
RANGE = ".."
"""A body value that is drawn for each entity comes as the list [RANGE, low, high]."""


class ItemName(str):
    """The `agent` or `kind` of an item in a tree, carrying what its scenario has to load for it."""

    settings: YamlMap
    """That key and those of SETTINGS, as written."""
    keys: dict[str, Expr]
    """The values that it gives to blackboard keys."""
    body: dict[str, tuple[Scalar, Value, Expr]]


def read(leaf: Leaf, value: Value, at: Position, reader: ExpressionReader) -> dict[str, Expr]:
    """The order's arguments. A bare value is an agent file if it has an ending, or else a kind."""
    report, what = reader.scope.report, f"'{leaf.name}'"
    value = _passed(value, reader)
    if isinstance(value, Scalar) and not is_empty(value):
        value = YamlMap(value.at, ((Scalar(at, "agent" if "." in value.text else "kind"), value),))
    found = fields(value, what, [*(param.name for param in leaf.params), *SETTINGS], report)
    if ("agent" in found) == ("kind" in found):
        fix = "Write {agent: FILE.yaml}, or {kind: NAME} for a thing with no tree."
        raise Fault(at, f"{what} needs either 'agent' or 'kind'", fix)
    which = "agent" if "agent" in found else "kind"
    fixed = {key: _passed(found.pop(key), reader) for key in (which, *SETTINGS) if key in found}
    if "params" in fixed:
        fixed["params"] = _constant_params(fixed["params"], reader)
    text = as_text(fixed[which], f"'{which}'")
    if len(fixed) > 1:
        text += f" #{site_key(repr([_plain(each) for each in fixed.items()])) % 16**6:06x}"
    name = ItemName(text)
    name.settings = YamlMap(at, tuple((Scalar(v.at, key), v) for key, v in fixed.items()))
    name.keys, name.body = {}, {}
    given = {which: reader.make("word", fixed[which].at, name, type="text")}
    for key, item in found.items():
        with report.recovering():
            if key in MAPPINGS:
                given[key] = _mapping(key, item, name, reader)
            else:
                given[key] = reader.argument(item, param_named(leaf, key, item.at), leaf)
    return given


def _passed(value: Value, reader: ExpressionReader) -> Value:
    """The value itself, or if it names a subtree's argument what was given for that."""
    scope = reader.scope
    while isinstance(value, Scalar) and isinstance(passed := scope.local.get(value.text), Passed):
        value, scope = passed.value, passed.scope
    return value


def _plain(value: object) -> object:
    if isinstance(value, YamlMap | YamlList | tuple):
        return [_plain(each) for each in (value.items if isinstance(value, YamlList) else value)]
    return value.text if isinstance(value, Scalar) else value


def _constant_params(section: Value, reader: ExpressionReader) -> YamlMap:
    pairs = tuple((key, _passed(value, reader)) for key, value in as_pairs(section, "'params'"))
    scope = reader.scope
    for key, value in pairs:
        first = value.text.split()[:1] if isinstance(value, Scalar) and not value.quoted else []
        if first and first[0].partition(".")[0] in ("self", *scope.params, *scope.keys, "message"):
            fix = "A param is one constant for all of an item. Make it a key, under 'blackboard'."
            raise Fault(value.at, f"the param '{key.text}' cannot be an expression", fix)
    return YamlMap(section.at, pairs)


def _mapping(which: str, section: Value, name: ItemName, reader: ExpressionReader) -> Expr:
    entries = []
    for key, value in as_pairs(section, f"'{which}'"):
        word, inner = declared_name(key, after_dot=True), reader.within(reader.scope, value.at)
        if which == "blackboard":
            expr = name.keys[word] = inner.read(value)
        else:
            written = _passed(value, reader)
            expr = _body_value(written, inner) or inner.read(value)
            name.body[word] = (key, written, expr)
        label = reader.constant(word, key.at)
        entries.append(reader.make("list", key.at, args=[label, expr]))
    return reader.make("list", section.at, args=entries)


def _body_value(value: Value, reader: ExpressionReader) -> Expr | None:
    """A bare word that names nothing, as in `team: red`; or a range, as in `radius: 4..8`."""
    if not isinstance(value, Scalar):
        return None
    if value.text.isidentifier() and value.text.lower() not in ("none", "null", "true", "false"):
        is_name = value.text in (*reader.scope.names(), "self", "dt") and not value.quoted
        return None if is_name else reader.constant(value.text, value.at)
    low, dots, high = value.text.partition("..")
    ends = dataclasses.replace(value, text=f"['{RANGE}', {low}, {high}]")
    return reader.read(ends) if dots else None


def items_of(agent: AgentSpec) -> Iterator[ItemName]:
    """The spawn items in an agent's tree and handlers."""
    for node in agent.live_nodes:
        yield from (e.value for _, e in node.arguments if isinstance(e.value, ItemName))
