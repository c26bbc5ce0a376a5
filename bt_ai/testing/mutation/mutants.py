"""Small wrong versions of a tree, made in memory as its file is read."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bt_ai.language.agent.grammar import CHILD_OPTIONS, COMMON_OPTIONS, CORE_NODES
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.diagnostics import Position
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap

Pair = tuple[Scalar, Value]


class Mutant(NamedTuple):
    """One small change to a tree's file, which some test ought to notice."""

    file: str
    line: int
    column: int
    """Where its node starts."""
    change: str
    detail: str
    name: str
    """It holds no line number, so that a list of equivalent mutants outlives edits."""
    shown_line: int


def mutants_of(nodes: Sequence[NodeSpec], node: NodeSpec, at: Position) -> Iterator[Mutant]:
    """Those that make no difference unless this node is ticked. `at` has its whole path."""
    label = _label(node)

    def mutant(change: str, detail: str, name: str, line: int = at.line) -> Mutant:
        return Mutant(*at, change, detail, name, line)

    for word, guard in (("if", node.start_if), ("while", node.keep_while)):
        if guard is not None:
            line = guard.at.line if guard.at.file == node.at.file else at.line
            yield mutant("negate", word, f"negate '{word}' of {label}", line)
            yield mutant("unguard", word, f"drop '{word}' of {label}", line)
    if node.type == "check":
        yield mutant("invert", node.name, f"negate {label}")
    if node.type in CORE_NODES and CORE_NODES[node.type].takes != "children" and node.children:
        yield mutant("unwrap", node.name, f"drop '{node.key}' of {label}")
    parent = nodes[node.parent] if node.parent >= 0 else None
    if parent is None or parent.type not in CORE_NODES or len(parent.children) < 2:
        return
    if parent.type in ("sequence", "parallel"):
        stand_in = "idle" if parent.until == "one" else "succeed"
        # The root's children are the branches, whose names tests look up.
        yield mutant(stand_in, node.name if parent.index == 0 else "", f"drop {label}")
    elif node.type != "fail":
        yield mutant("bar", "", f"drop {label}")
    if parent.type == "selector" and node.index != parent.children[-1]:
        below = nodes[parent.children[parent.children.index(node.index) + 1]]
        yield mutant("swap", "", f"swap {label} and {below.name}")


def _label(node: NodeSpec) -> str:
    return node.path.partition("/")[2] or node.path


def mutate(document: Value, mutant: Mutant) -> Value:
    """What is dropped stays in the tree, but never runs: no test may fail just on a name."""

    def is_it(value: Value) -> bool:
        return (value.at.line, value.at.column) == (mutant.line, mutant.column)

    def visit(value: Value) -> Value:
        if isinstance(value, YamlList):
            items = [visit(item) for item in value.items]
            place = next((n for n, item in enumerate(value.items[:-1]) if is_it(item)), None)
            if mutant.change == "swap" and place is not None:
                items[place : place + 2] = items[place + 1], items[place]
            return YamlList(value.at, tuple(items))
        if is_it(value) and mutant.change != "swap":
            pairs = value.pairs if isinstance(value, YamlMap) else ((value, Scalar(value.at, "")),)
            return YamlMap(value.at, tuple(_CHANGES[mutant.change](list(pairs), mutant, value.at)))
        if isinstance(value, YamlMap):
            return YamlMap(value.at, tuple((key, visit(item)) for key, item in value))
        return value

    return visit(document)


def _word(pair: Pair) -> str:
    return pair[0].text.lower()


def _pair(at: Position, key: str, value: str | Value) -> Pair:
    return Scalar(at, key), Scalar(at, value) if isinstance(value, str) else value


def _split(pairs: list[Pair], name: str, at: Position) -> tuple[list[Pair], list[Pair]]:
    """The options that any node may have, with its name made explicit; and the rest."""
    common = [p for p in pairs if _word(p) in COMMON_OPTIONS | CHILD_OPTIONS]
    rest = [p for p in pairs if p not in common]
    return [_pair(at, "name", name), *(p for p in common if _word(p) != "name")], rest


def _reword(pairs: list[Pair], mutant: Mutant, at: Position) -> list[Pair]:
    before = "not" if mutant.change == "negate" else "true or"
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


_CHANGES: dict[str, Callable[[list[Pair], Mutant, Position], list[Pair]]] = {
    "negate": _reword,
    "unguard": _reword,
    "bar": _bar,
    "succeed": _pass_over,
    "idle": _pass_over,
    "invert": _invert,
    "unwrap": _unwrap,
}
