"""What a loaded agent is. Expr and NodeSpec are plain data and hold no code."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from bt_ai.declarations.leaves import Leaf
from bt_ai.declarations.looks import Look
from bt_ai.declarations.pack import Pack
from bt_ai.declarations.types import ValueType
from bt_ai.errors import UsageError
from bt_ai.language.diagnostics import Diagnostic, Position, suggest

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=", "in", "not in")
ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**")
_PRECEDENCE = {"if": 1, "or": 2, "and": 3, "not": 4, "+": 6, "-": 6, "neg": 8, "**": 9}
_PRECEDENCE |= dict.fromkeys(COMPARISONS, 5) | dict.fromkeys(("*", "/", "//", "%"), 7)
_PER_AGENT = ("key", "self", "call", "random", "starting", "argument")


@dataclass(frozen=True)
class Expr:
    """A node of an expression's syntax tree.

    | op | value | args |
    |---|---|---|
    | const, word | the literal; a word is text written bare | |
    | param, key, shared, self, argument | the name; empty for the agent itself | |
    | tick, time, starting | | |
    | call | the sense's name | its arguments, which `names` names |
    | function | min, max, abs, clamp or len | its arguments |
    | random | the key of its call site | none, (high) or (low, high) |
    | if | | (then, test, otherwise) |
    | and, or, not, neg, index, point, list, a comparison, arithmetic | | the operands |
    """

    op: str
    value: Any = None
    args: tuple[Expr, ...] = ()
    names: tuple[str, ...] = ()
    type: ValueType = "any"
    slot: int = field(default=0, compare=False)
    """Where a Trace keeps what this was seen to be. Unique within an agent."""
    at: Position = field(default=Position(""), compare=False)

    def walk(self) -> Iterator[Expr]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def literal(self) -> bool:
        return self.op in ("const", "word")

    @cached_property
    def uniform(self) -> bool:
        """Whether it is the same for all agents of one breed in a tick."""
        return self.op not in _PER_AGENT and all(arg.uniform for arg in self.args)

    @cached_property
    def text(self) -> str:
        op, args = self.op, self.args
        if op == "const":
            return _written(self.value)
        if op in ("word", "param", "key", "argument"):
            return str(self.value)
        if op in ("shared", "self"):
            return f"{op}.{self.value}" if self.value else op
        listed = ", ".join(arg.text for arg in args)
        if op in ("call", "function"):
            return f"{self.value}({listed})" if args else str(self.value)
        if op in ("random", "point", "list"):
            return {"random": "random({})", "point": "({})", "list": "[{}]"}[op].format(listed)
        if op == "index":
            return f"{args[0]._within(10)}[{args[1].text}]"
        if not args:
            return op
        rank = _PRECEDENCE[op]
        if op in ("not", "neg"):
            return ("not " if op == "not" else "-") + args[0]._within(rank)
        if op == "if":
            return f"{args[0]._within(2)} if {args[1]._within(2)} else {args[2].text}"
        first = args[0]._within(rank + (op == "**" or op in COMPARISONS))
        return f" {op} ".join([first, *(arg._within(rank + 1) for arg in args[1:])])

    def _within(self, rank: int) -> str:
        return f"({self.text})" if _PRECEDENCE.get(self.op, 10) < rank else self.text


def _written(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else repr(value)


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
        raise UsageError(f"there is no node named '{name}'. {suggest(name, names)}")
    return found
