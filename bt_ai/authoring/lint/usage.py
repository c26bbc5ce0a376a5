"""Warnings about params and keys: never used, or tested and never written."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from bt_ai import limits
from bt_ai.authoring.lint.findings import Finding
from bt_ai.authoring.lint.outcomes import tests_of
from bt_ai.authoring.lint.python_hints import PythonNames
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Position
from bt_ai.language.expressions.expr import Expr


def own_findings(
    spec: AgentSpec,
    python: PythonNames,
    set_at_spawn: Callable[[], Collection[str]],
    others: Iterable[AgentSpec],
) -> Iterator[Finding]:
    """Warns of an agent's params and own keys. `others` may read those as fields."""
    parts, written = list(spec.expressions()), _written([spec])
    used = {part.value for part in parts if part.op in ("param", "key")} | written
    used |= {p.value for each in (spec, *others) for p in each.expressions() if p.op == "field"}
    words, beside = _words(parts), cache(lambda: _fields_beside(Path(spec.at.file)))
    # What a base declares was for the base's tree, if a variant has replaced that.
    own_files = (spec.at.file, spec.nodes[0].at.file)
    for section, names in (("params", spec.params), ("blackboard", spec.blackboard)):
        for name in names:
            if name in used or name in words or python.may_use(section, name):
                continue
            at = spec.declared[f"{section}.{name}"]
            if at.file in own_files and name not in beside():
                yield _unused("param" if section == "params" else "key", name, at)
    for name, (at, nodes) in _tested(spec, "key").items():
        is_set = name in written or name in words or python.may_use("blackboard", name)
        if not is_set and name not in set_at_spawn():
            yield _unwritten(name, name, at, nodes)


def shared_findings(
    spec: AgentSpec, everyone: Collection[AgentSpec], python: PythonNames
) -> Iterator[Finding]:
    """Warns of shared keys that an agent tests, and that nobody in the scenario writes."""
    written, words = _written(everyone), _words(p for a in everyone for p in a.expressions())
    for name, (at, nodes) in _tested(spec, "shared").items():
        if f"shared.{name}" not in written and not (
            name in words or python.may_use("shared", name)
        ):
            yield _unwritten(name, f"shared.{name}", at, nodes)


def unused_shared(
    declared: Iterable[tuple[str, Position]],
    everyone: Collection[AgentSpec],
    ending: Expr | None,
    python: PythonNames,
) -> Iterator[Finding]:
    parts = [part for agent in everyone for part in agent.expressions()]
    parts += ending.walk() if ending else ()
    used = {f"shared.{part.value}" for part in parts if part.op == "shared"} | _written(everyone)
    for place, at in declared:
        section, _, name = place.partition(".")
        is_used = place in used or name in _words(parts)
        if section == "shared" and not is_used and not python.may_use("shared", name):
            yield _unused("shared key", name, at)


def _fields_beside(file: Path) -> set[str]:
    """The words after a dot in the other YAML files of its folder, such as `hp` in `target.hp`."""
    found: set[str] = set()
    for other in file.parent.glob("*.y*ml") if file.is_file() else ():
        if other != file and other.is_file() and other.stat().st_size <= limits.FILE_BYTES:
            with suppress(OSError):  # its own check says that it cannot be read
                text = other.read_text(encoding="utf-8", errors="replace")
                found.update(re.findall(r"(?<!\bshared)(?<!\bself)(?<=[\w)\]])\.(\w+)", text))
    return found


def _unused(noun: str, name: str, at: Position) -> Finding:
    fix = f"Remove it, or if your game reads it add 'allow: [unused {name}]'."
    return Finding("unused", at, f"the {noun} '{name}' is never used", fix, name=name)


def _unwritten(name: str, spelt: str, at: Position, nodes: list[int]) -> Finding:
    message = f"'{spelt}' is tested but never written, so it keeps its starting value"
    fix = f"Write it with 'set', or if your game does add 'allow: [unwritten {name}]'."
    return Finding("unwritten", at, message, fix, tuple(nodes), name)


def _written(agents: Collection[AgentSpec]) -> set[str]:
    writes = [agent.remember for agent in agents]
    writes += [
        node.arguments
        for agent in agents
        for node in agent.nodes
        if node.description.takes in ("writes", "additions")
    ]
    outputs = {
        f"shared.{expr.value}" if expr.op == "shared" else expr.value
        for agent in agents
        for node in agent.live_nodes
        for name, expr in (node.arguments if node.type == "behaviour" else ())
        if agent.leaves[node.key].ports.get(name) == "output"
    }
    return {name for pairs in writes for name, _ in pairs} | outputs


def _words(parts: Iterable[Expr]) -> set[str]:
    """Text given to leaves, which may be the name of what they are to read or write."""
    return {part.value for part in parts if part.op == "word" and part.type != "kind"}


def _tested(spec: AgentSpec, op: str) -> dict[str, tuple[Position, list[int]]]:
    """Where each key is first tested, and all the nodes that test it."""
    tested: dict[str, tuple[Position, list[int]]] = {}
    for node in spec.live_nodes:
        for part in (part for _, test in tests_of(node) for part in test.walk()):
            if part.op == op:
                tested.setdefault(part.value, (part.at, []))[1].append(node.index)
    return tested
