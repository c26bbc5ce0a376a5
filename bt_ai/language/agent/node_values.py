"""Reads what is written after a node's key, or after an option, into fields of its NodeSpec."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any

from bt_ai.language.agent.descriptions import Takes
from bt_ai.language.agent.grammar import OPTIONS, SEND_KEYS
from bt_ai.language.agent.spec import MESSAGE_FIELDS, Listener, local_name
from bt_ai.language.diagnostics import Fault, Position, suggest
from bt_ai.language.expressions.durations import read_duration
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader, check_shared
from bt_ai.language.expressions.scope import Passed, Scope
from bt_ai.language.yaml.literals import as_flag, as_name, plain_characters
from bt_ai.language.yaml.values import (
    Scalar,
    Value,
    YamlMap,
    as_choice,
    as_items,
    as_pairs,
    as_text,
    fields,
    is_empty,
)

SpecFields = dict[str, Any]
_KEEP_SECONDS = 1
_ASK_OTHER = "Use 'add' with 'to' for a number, or 'send' a message that the other's handler sets."


def read_option(name: str, value: Value, reader: ExpressionReader) -> SpecFields:
    """For an option that fills one field."""
    option, what = OPTIONS[name], f"'{name}'"
    forms: dict[Takes, Callable[[], object]] = {
        "test": lambda: read_test(value, reader, what),
        "number": lambda: reader.read(value, "number", what),
        "expression": lambda: reader.read(value, "any", what),
        "limit": lambda: _limit(value, reader, what),
        "flag": lambda: as_flag(value, what),
        "choice": lambda: as_choice(value, what, option.choices),
        "words": lambda: tuple(as_text(item, what) for item in as_items(value)),
        "text": lambda: "" if is_empty(value) else as_text(value, what),
    }
    read = forms[option.takes]()
    if name == "weight" and isinstance(read, Expr) and read.literal and read.value < 0:
        raise Fault(value.at, "a weight cannot be negative", "Write 0 for never.")
    return {option.field: read}


def read_test(value: Value, reader: ExpressionReader, what: str) -> Expr:
    expr = reader.read(value, "flag", what)
    if expr.op in ("list", "point"):
        raise Fault(value.at, f"{what} takes one expression", "Join them with 'and'.")
    return expr


def read_listener(options: Mapping[str, Value], reader: ExpressionReader, path: str) -> Listener:
    name = reader.name_in(options["on"], "'on'")
    if "keep" not in options:
        return Listener(name, reader.make("const", name.at, _KEEP_SECONDS), False, path)
    keep, in_ticks = read_duration(options["keep"], reader)
    if not keep.uniform:
        fix = "Write a duration such as 2s, or a param."
        raise Fault(options["keep"].at, "'keep' must be the same for every agent", fix)
    return Listener(name, keep, in_ticks, path)


def with_message(scope: Scope, path: str) -> Scope:
    """The scope in which `message` is the one that is kept for `path`. A user's own name wins."""
    if "message" in scope.names():
        return scope
    own = {name: Expr("local", local_name(name, path), names=(name,)) for name in MESSAGE_FIELDS}
    return dataclasses.replace(scope, local={**scope.local, **own})


def _amount(value: Value, reader: ExpressionReader, what: str, fix: str) -> tuple[Expr, Any]:
    """A count, and what it is now if that is known."""
    if not isinstance(value, Scalar):
        raise Fault(value.at, f"{what} takes a count", fix)
    if value.text.lower() == "forever":
        return reader.make("const", value.at, math.inf), None
    count = reader.read(value, "number", what)
    if count.op not in ("const", "param"):
        return count, None
    known = reader.scope.params[count.value] if count.op == "param" else count.value
    if known is None or known < 0 or known % 1 > 0:
        raise Fault(value.at, f"{what} cannot be {value.text}", fix)
    return count, known


def _limit(value: Value, reader: ExpressionReader, what: str) -> Expr:
    fix = "Write a whole number from 0 up, a param, or 'forever'."
    limit, _ = _amount(value, reader, what, fix)
    if not limit.uniform:
        raise Fault(value.at, f"{what} cannot be {limit.text}", fix)
    return limit


def _count(value: Value, reader: ExpressionReader, what: str) -> SpecFields:
    fix = "Write a whole number from 0 up, an expression, or 'forever'; a child goes in 'do:'."
    count, known = _amount(value, reader, what, fix)
    return {"count": count, "count_at_entry": not count.uniform or known == 0}


def _duration(value: Value, reader: ExpressionReader, what: str) -> SpecFields:
    return dict(zip(("duration", "in_ticks"), read_duration(value, reader), strict=True))


def _writes(value: Value, reader: ExpressionReader, what: str) -> SpecFields:
    writes, pairs, scope = [], as_pairs(value, what), reader.scope
    for key, _ in pairs:
        if key.text == "to" and "to" not in (*scope.keys, *scope.params, *scope.local):
            raise Fault(key.at, f"{what} has no 'to': it writes the agent's own keys", _ASK_OTHER)
    for key, item in pairs:
        with reader.scope.report.recovering():
            name = _writable(plain_characters(key.text), key.at, reader.scope)
            writes.append((name, reader.read(item)))
    return {"arguments": tuple(writes)}


def _writable(name: str, at: Position, scope: Scope) -> str:
    passed = scope.local.get(name)
    if isinstance(passed, Passed):
        return _writable(as_text(passed.value, "a key"), passed.value.at, passed.scope)
    if passed is not None and passed.op == "local":
        if passed.value not in scope.private:
            raise Fault(at, f"'{name}' is read-only", "Copy it to a key of the blackboard.")
        return str(passed.value)
    if name.startswith("shared."):
        check_shared(name.removeprefix("shared."), scope, at)
    elif name in scope.params:
        raise Fault(at, f"'{name}' is a param, which is constant", "Move it to 'blackboard'.")
    elif name not in scope.keys and "." in name:
        owner, _, key = name.rpartition(".")
        if owner == "self":
            fix = f"Write '{key}' for a key of the blackboard. Only a leaf can change the agent."
            raise Fault(at, f"'{name}' cannot be written", fix)
        fix = f"For a number write 'add: {{to: {owner}, {key}: ...}}'. Else 'send' it a message."
        raise Fault(at, f"'{name}' is another's key, which cannot be written like this", fix)
    elif name not in scope.keys:
        fix = suggest(name, scope.keys, "Declare it under 'blackboard', with a starting value.")
        raise Fault(at, f"unknown key '{name}'", fix)
    return name


def _additions(value: Value, reader: ExpressionReader, what: str) -> SpecFields:
    pairs, scope = as_pairs(value, what), reader.scope
    to = next((item for key, item in pairs if key.text.lower() == "to"), None)
    target, additions = None if to is None else reader.read(to, "entity", "'to'"), []
    for key, item in (pair for pair in pairs if pair[1] is not to):
        name = plain_characters(key.text)
        if to is None or name.startswith("shared."):
            name = _writable(name, key.at, scope)
        elif name in scope.local:
            name = reader.name_in(key, "a key").value
        if not name.removeprefix("shared.").isidentifier():
            fix = f"Write 'set: {{{key.text}: {key.text} + ...}}'."
            raise Fault(key.at, f"'{key.text}' is not a key that others can add to", fix)
        additions.append((name, reader.read(item, "number", f"what is added to '{name}'")))
    if not additions:
        raise Fault(value.at, f"{what} has nothing to add", "Write 'key: amount' beside 'to'.")
    is_own = target is not None and target.text == "self"
    return {"target": None if is_own else target, "arguments": tuple(additions)}


def _message(value: Value, reader: ExpressionReader, what: str) -> SpecFields:
    given = {"message": value}
    if isinstance(value, YamlMap):
        given = fields(value, what, SEND_KEYS, reader.scope.report)
    if "message" not in given:
        raise Fault(value.at, f"{what} needs the message's name", "Add 'message: NAME'.")
    found: SpecFields = {"word": reader.name_in(given["message"], "the message's name").value}
    if "to" in given:
        found["target"] = _receivers(given["to"], reader)
    if "after" in given:
        found |= _duration(given["after"], reader, "'after'")
    arguments = [("value", reader.read(given["value"]))] if "value" in given else []
    if "within" in given:
        arguments.append(("within", reader.read(given["within"], "number", "'within'")))
    return found | {"arguments": tuple(arguments)}


def _receivers(value: Value, reader: ExpressionReader) -> Expr:
    """A word that is no name of the agent's is a kind or a group. All else is an expression."""
    scope, text = reader.scope, as_name(value, "'to'")
    if isinstance(passed := scope.local.get(text), Passed):
        return _receivers(passed.value, reader.within(passed.scope, value.at))
    sense = scope.leaves.get(text)
    is_name = text in (*scope.local, *scope.params, *scope.keys, "self") or text.lower() == "none"
    if is_name or not text.isidentifier() or (sense and sense.returns == "entity"):
        return reader.read(value, "any", "'to'")
    return reader.make("word", value.at, text, type="kind")


VALUE_READERS: dict[Takes, Callable[[Value, ExpressionReader, str], SpecFields]] = {
    "count": _count,
    "duration": _duration,
    "name": lambda value, reader, what: {"word": reader.word(value, f"the name of {what}").value},
    "test": lambda value, reader, what: {"test": read_test(value, reader, "'if'")},
    "list": lambda value, reader, what: {"items": reader.read(value, "list", what)},
    "writes": _writes,
    "additions": _additions,
    "message": _message,
}
"""By what a node takes, for all that holds no nodes."""
