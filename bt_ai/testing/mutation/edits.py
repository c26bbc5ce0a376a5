"""Makes a mutant's change to a file's YAML, in memory, as the file is read."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from bt_ai.language.agent.grammar import CHILD_OPTIONS, COMMON_OPTIONS, OPTIONS
from bt_ai.language.diagnostics import Position
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap
from bt_ai.testing.mutation.mutants import Mutant

Pair = tuple[Scalar, Value]


def mutate(document: Value, mutant: Mutant) -> Value:
    """A document with a mutant's change made.

    What is dropped stays in the tree but never runs, so that no test fails just for a missing name.
    """

    def is_it(value: Value) -> bool:
        return (value.at.line, value.at.column) == (mutant.line, mutant.column)

    def visit(value: Value) -> Value:
        if isinstance(value, YamlList):
            items = [visit(item) for item in value.items]
            place = next((n for n, item in enumerate(value.items[:-1]) if is_it(item)), None)
            if mutant.change == "swap" and place is not None:
                other = next(n for n, item in enumerate(value.items) if _is_at(item, mutant.detail))
                items[place], items[other] = items[other], items[place]
            return YamlList(value.at, tuple(items))
        if is_it(value) and mutant.change == "rewrite" and isinstance(value, Scalar):
            return dataclasses.replace(value, text=mutant.detail)
        if is_it(value) and mutant.change not in ("swap", "rewrite"):
            pairs = value.pairs if isinstance(value, YamlMap) else ((value, Scalar(value.at, "")),)
            return YamlMap(value.at, tuple(_CHANGES[mutant.change](list(pairs), mutant, value.at)))
        if isinstance(value, YamlMap):
            return YamlMap(value.at, tuple((key, visit(item)) for key, item in value))
        return value

    return visit(document)


def _is_at(value: Value, place: str) -> bool:
    return f"{value.at.line}:{value.at.column}" == place


def _word(pair: Pair) -> str:
    return pair[0].text.lower()


def _pair(at: Position, key: str, value: str | Value) -> Pair:
    return Scalar(at, key), Scalar(at, value) if isinstance(value, str) else value


def _split(pairs: list[Pair], name: str, at: Position) -> tuple[list[Pair], list[Pair]]:
    """The options that any node may have, with its name made explicit; and the rest."""
    common = [p for p in pairs if _word(p) in COMMON_OPTIONS | CHILD_OPTIONS]
    rest = [p for p in pairs if p not in common]
    named = [_pair(at, "name", name)] if name else []
    return [*named, *(p for p in common if _word(p) != "name")], rest


def _reword(pairs: list[Pair], mutant: Mutant, at: Position) -> list[Pair]:
    # A dropped guard always holds, but a dropped `unless` never does.
    dropped = "false and" if mutant.detail == "unless" else "true or"
    before = "not" if mutant.change == "negate" else dropped
    return [
        (key, dataclasses.replace(value, text=f"{before} ({value.text})"))
        if key.text.lower() == mutant.detail and isinstance(value, Scalar)
        else (key, value)
        for key, value in pairs
    ]


def _bar(pairs: list[Pair], mutant: Mutant, at: Position) -> list[Pair]:
    old = next((v.text for k, v in pairs if k.text.lower() == "if" and isinstance(v, Scalar)), "")
    barred = _pair(at, "if", f"false and ({old})" if old else "false")
    return [barred, *(pair for pair in pairs if _word(pair) != "if")]


def _pass_over(pairs: list[Pair], mutant: Mutant, at: Position) -> list[Pair]:
    children = YamlList(at, (Scalar(at, mutant.change), YamlMap(at, tuple(pairs))))
    return [_pair(at, "name", mutant.detail or "dropped"), _pair(at, "selector", children)]


def _invert(pairs: list[Pair], mutant: Mutant, at: Position) -> list[Pair]:
    common, ((key, value),) = _split(pairs, mutant.detail, at)
    if key.text.lower() == "check" and isinstance(value, Scalar):
        return [*common, (key, dataclasses.replace(value, text=f"not ({value.text})"))]
    return [*common, _pair(at, "invert", YamlMap(at, ((key, value),)))]


def _unwrap(pairs: list[Pair], mutant: Mutant, at: Position) -> list[Pair]:
    common, own = _split(pairs, mutant.detail, at)
    child = next((pair[1] for pair in own if _word(pair) == "do"), own[0][1])
    return [
        *common,
        _pair(at, "sequence", child if isinstance(child, YamlList) else YamlList(at, (child,))),
    ]


def _without_option(pairs: list[Pair], mutant: Mutant, at: Position) -> list[Pair]:
    gone = {mutant.detail, *(word for word, it in OPTIONS.items() if it.beside == mutant.detail)}
    return [pair for pair in pairs if _word(pair) not in gone]


def _first_item(pairs: list[Pair], mutant: Mutant, at: Position) -> list[Pair]:
    def cut(items: Value) -> Value:
        if isinstance(items, Scalar):
            text = f"[({items.text})[0]] if len(({items.text})) else []"
            return dataclasses.replace(items, text=text)
        return YamlList(at, items.items[:1]) if isinstance(items, YamlList) else items

    return [
        (key, cut(value) if key.text.lower() == mutant.detail else value) for key, value in pairs
    ]


_CHANGES: dict[str, Callable[[list[Pair], Mutant, Position], list[Pair]]] = {
    "negate": _reword,
    "unguard": _reword,
    "bar": _bar,
    "succeed": _pass_over,
    "idle": _pass_over,
    "invert": _invert,
    "unwrap": _unwrap,
    "without": _without_option,
    "first item": _first_item,
}
