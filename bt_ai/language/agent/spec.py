"""What a loaded agent is. Expr and NodeSpec are plain data and hold no code."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from bt_ai.declarations.leaves import Leaf
from bt_ai.declarations.looks import Look
from bt_ai.declarations.pack import Pack
from bt_ai.errors import UsageError
from bt_ai.language.diagnostics import Diagnostic, Position, suggest
from bt_ai.language.expressions.expr import Expr


@dataclass(frozen=True)
class NodeSpec:
    """One node as written. An agent's nodes are numbered in tree order, the root first."""

    index: int
    type: str
    """A core node's key, or `action`, `behaviour`, `order` or `subtree`. A condition is a check."""
    key: str
    """The word that was written: a core node's key, or the name of a leaf or a subtree."""
    name: str
    path: str
    """The names from the root down, which identify it across edits."""
    at: Position
    parent: int = -1
    children: tuple[int, ...] = ()
    end: int = 0
    """The index after its last descendant."""
    doc: str = ""
    detail: str = ""
    """Its value and options as a label shows them."""
    start_if: Expr | None = None
    keep_while: Expr | None = None
    score: Expr | None = None
    weight: Expr | None = None
    value: Expr | None = None
    """A check's test, a duration, a count, a slot's `max` or a utility's `inertia`."""
    in_ticks: bool = False
    word: str = ""
    """The name of an event or a slot, or a parallel's `until`."""
    memory: bool = False
    resume: bool = False
    arguments: tuple[tuple[str, Expr], ...] = ()
    """A leaf's arguments, or what a `set` writes."""
    fails: Expr | None = None
    succeeds: Expr | None = None
    allow: tuple[str, ...] = ()
    """The warnings silenced here."""

    @property
    def identity(self) -> str:
        """What must be unchanged for a running node to go on after an edit."""
        return self.key if self.children else f"{self.key} {self.detail}".strip()

    def expressions(self) -> Iterator[Expr]:
        own = (self.start_if, self.keep_while, self.score, self.weight, self.value)
        yield from (expr for expr in (*own, self.fails, self.succeeds) if expr is not None)
        yield from (expr for _, expr in self.arguments)


class Between(NamedTuple):
    """A body value drawn for each entity."""

    low: float
    high: float


@dataclass(frozen=True, eq=False)
class AgentSpec:
    name: str
    kind: str
    at: Position
    doc: str
    nodes: tuple[NodeSpec, ...]
    params: Mapping[str, Any]
    blackboard: Mapping[str, Any]
    shared: Mapping[str, Any]
    remember: tuple[tuple[str, Expr], ...]
    body: Mapping[str, Any]
    look: Look
    declared: Mapping[str, Position]
    """Where each value stands, under keys such as `params.speed` and `blackboard.hp`."""
    allow: tuple[str, ...]
    leaves: Mapping[str, Leaf]
    packs: tuple[Pack, ...]
    sources: Mapping[str, str]
    """The text of every YAML file read, by the name that positions use."""
    python_files: tuple[str, ...]
    warnings: tuple[Diagnostic, ...] = ()

    def expressions(self) -> Iterator[Expr]:
        """Every part of every expression."""
        for _, expr in self.remember:
            yield from expr.walk()
        for node in self.nodes:
            for expr in node.expressions():
                yield from expr.walk()


def find_nodes(nodes: tuple[NodeSpec, ...], name: str) -> list[NodeSpec]:
    """The nodes with this name, or else this node key, or else a path that ends so."""
    found = (
        [node for node in nodes if node.name == name]
        or [node for node in nodes if node.key == name]
        or [node for node in nodes if f"/{node.path}".endswith(f"/{name}")]
    )
    if not found:
        names = [node.name for node in nodes]
        raise UsageError(f"there is no node named '{name}'", fix=suggest(name, names))
    return found
