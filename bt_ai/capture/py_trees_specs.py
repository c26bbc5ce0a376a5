"""Describes a hand-written py_trees tree as NodeSpecs, so that our tools can explain it too."""

from __future__ import annotations

import dataclasses
import inspect
import linecache
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour

from bt_ai import limits
from bt_ai.errors import UsageError
from bt_ai.language.agent.spec import NodeSpec, escaped
from bt_ai.language.diagnostics import Position

_TYPES: dict[type[Behaviour], str] = {
    composites.Selector: "selector",
    composites.Sequence: "sequence",
    composites.Parallel: "parallel",
    decorators.Inverter: "invert",
    decorators.FailureIsSuccess: "force_success",
    decorators.SuccessIsFailure: "force_failure",
}


class NodeShape(NamedTuple):
    """The properties of a hand-written py_trees node from which its NodeSpec is made."""

    made_by: type[Behaviour]
    name: str
    parent: int
    memory: bool


def walk(root: Behaviour) -> tuple[list[Behaviour], tuple[NodeShape, ...]]:
    """The nodes in tree order, and a shape that is equal for trees that would be drawn alike."""
    nodes, waiting = [], [(root, -1)]
    shapes: list[NodeShape] = []
    while waiting:
        node, parent = waiting.pop()
        if node.children:
            waiting += [(child, len(shapes)) for child in reversed(node.children)]
        nodes.append(node)
        shapes.append(NodeShape(type(node), node.name, parent, getattr(node, "memory", 0) is True))
        if len(nodes) > limits.TREE_NODES:
            raise UsageError(f"the tree has over {limits.TREE_NODES:,} nodes, or holds itself")
    return nodes, tuple(shapes)


def type_of(made_by: type[Behaviour]) -> str:
    """The core node that it works as. A subclass that decides for itself is like none of them."""
    for stock, name in _TYPES.items():
        decides_alike = (made_by.tick, made_by.update) == (stock.tick, stock.update)
        if issubclass(made_by, stock) and decides_alike:
            return name
    return "behaviour"


def specs_of(nodes: list[Behaviour], shape: tuple[NodeShape, ...]) -> tuple[NodeSpec, ...]:
    specs: list[NodeSpec] = []
    children: list[list[int]] = [[] for _ in shape]
    paths: Counter[str] = Counter()
    for index, (node, own) in enumerate(zip(nodes, shape, strict=True)):
        name = " ".join(str(own.name).split()) or own.made_by.__name__
        path = escaped(name)
        if own.parent >= 0:
            children[own.parent].append(index)
            path = f"{specs[own.parent].path}/{path}"
        paths[path] += 1
        path += f"#{paths[path]}" if paths[path] > 1 else ""
        specs.append(
            NodeSpec(
                index,
                type_of(own.made_by),
                own.made_by.__name__,
                name,
                path,
                _position(node),
                own.parent,
                doc=_doc(own.made_by),
                detail=_summary(node),
                memory=own.memory,
            )
        )
    for index in reversed(range(len(specs))):
        below = tuple(children[index])
        end = specs[children[index][-1]].end if children[index] else index + 1
        specs[index] = dataclasses.replace(specs[index], children=below, below=below, end=end)
    if (deciding := _deciding(specs)) is not None:
        specs[deciding] = dataclasses.replace(specs[deciding], has_branches=True)
    return tuple(specs)


def _deciding(specs: list[NodeSpec]) -> int | None:
    """py_trees' usual root is a parallel of what gathers data and the one selector that decides."""
    node = specs[0]
    while len(node.children) == 1:
        node = specs[node.children[0]]
    selectors = [child for child in node.children if specs[child].type == "selector"]
    return selectors[0] if node.type == "parallel" and len(selectors) == 1 else None


def sources_of(specs: Sequence[NodeSpec]) -> dict[str, str]:
    """The text of the Python files that hold the nodes' `update` methods."""
    files = dict.fromkeys(spec.at.file for spec in specs if spec.at.line)
    texts = {file: "".join(linecache.getlines(file)) for file in files}
    return {file: text for file, text in texts.items() if 0 < len(text) <= limits.FILE_BYTES}


def _position(node: Behaviour) -> Position:
    """The user's own `update`, or else only the name of py_trees' class."""
    update = inspect.unwrap(type(node).update)
    code = getattr(update, "__code__", None)
    if code is None or update.__module__.startswith("py_trees."):
        return Position(type(node).__name__, 0, 0)
    return Position(code.co_filename, code.co_firstlineno)


def _doc(made_by: type[Behaviour]) -> str:
    return inspect.cleandoc(made_by.__doc__ or "").partition("\n\n")[0]


def _summary(node: Behaviour) -> str:
    if isinstance(node, composites.Parallel):
        return type(node.policy).__name__
    if isinstance(node, composites.Selector | composites.Sequence):
        return "memory" if node.memory else "no memory"
    return ""
