"""A loaded agent file and its nodes, as plain data that holds no code."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from bt_ai.declarations.leaves import Leaf
from bt_ai.declarations.looks import Look
from bt_ai.declarations.pack import Pack
from bt_ai.errors import UsageError
from bt_ai.language.agent.descriptions import NodeType
from bt_ai.language.agent.node_types import NODE_TYPES
from bt_ai.language.diagnostics import Diagnostic, Position, suggest
from bt_ai.language.expressions.expr import Expr

Role = Literal["child", "on_enter", "on_exit", "handler", "disabled"]
"""How a node hangs on its parent. The root is a child, and a handler has no parent."""
MESSAGE_FIELDS = ("message.value", "message.sender", "message.position")


def escaped(name: str) -> str:
    """A node's name as a step of a path."""
    return name.replace("%", "%25").replace("/", "%2F").replace("#", "%23")


def local_name(name: str, path: str) -> str:
    """The key under which a variable that belongs to one node is kept among an agent's locals."""
    return f"{name} of {path}"


def is_local(key: str) -> bool:
    """Whether a key that `set` writes is a local. No key of a blackboard holds a space."""
    return " " in key


@dataclass(frozen=True)
class Listener:
    """The message that a node or a transition waits for, as written in its `on`."""

    name: Expr
    """A word. In its slot a Trace has (True, the value taken) or (False, how many were refused)."""
    keep: Expr
    in_ticks: bool
    path: str
    """Whose locals hold the message."""

    @cached_property
    def locals(self) -> tuple[str, ...]:
        return tuple(local_name(name, self.path) for name in MESSAGE_FIELDS)


@dataclass(frozen=True)
class Transition:
    """A way from one state to another. States are named by their places among the children."""

    source: int
    """-1 for an entry of `any`."""
    target: int
    to: Expr
    """The target's name. In its slot a Trace has whether it was taken, if it was tried."""
    test: Expr | None = None
    on: Listener | None = None
    after: Expr | None = None
    """In its slot a Trace has (whether it has passed, the time left)."""
    in_ticks: bool = False
    result: Expr | None = None
    """A word. In its slot a Trace has (whether it matched, how the state ended)."""
    text: str = ""
    """Its conditions as written."""

    @cached_property
    def is_drawn(self) -> bool:
        """Whether its `after` is random, and so is drawn once for each stay in a state."""
        return self.after is not None and any(part.op == "random" for part in self.after.walk())

    def drawn_local(self, path: str) -> str:
        """The local that holds that length, or -1 until it is drawn."""
        return local_name(f"{self.text} from {self.source} to {self.target}", path)

    def expressions(self) -> Iterator[Expr]:
        heard = (self.on.name, self.on.keep) if self.on else ()
        own = (self.to, self.test, *heard, self.after, self.result)
        yield from (expr for expr in own if expr is not None)


@dataclass(frozen=True)
class NodeSpec:
    """One node as written. An agent's nodes are numbered in tree order, then its handlers."""

    index: int
    type: str
    """A key of NODE_TYPES."""
    key: str
    """The word that was written: a core node's key, or the name of a leaf or a subtree."""
    name: str
    path: str
    """The names from the root down, which identify it across edits."""
    at: Position
    parent: int = -1
    children: tuple[int, ...] = ()
    """Those that it ticks, so neither hooks nor disabled nodes."""
    end: int = 0
    """The index after its last descendant, hooks included."""
    role: Role = "child"
    below: tuple[int, ...] = ()
    """All that is drawn directly under it, in order: hooks and disabled nodes too."""
    disabled: bool = False
    """Whether it, or a node above it, is disabled."""
    has_branches: bool = False
    """Whether its children are the agent's branches. If no node says so, the root's are."""
    doc: str = ""
    detail: str = ""
    """Its value as a label shows it."""
    allow: tuple[str, ...] = ()
    """The warnings silenced here."""
    remember: tuple[tuple[str, Expr], ...] = ()
    """On the root: its agent's `remember`, so that the nodes alone are enough for `why`."""

    start_if: Expr | None = None
    keep_while: Expr | None = None
    score: Expr | None = None
    weight: Expr | None = None
    on: Listener | None = None
    restart: bool = False
    on_enter: int = -1
    on_exit: int = -1

    test: Expr | None = None
    duration: Expr | None = None
    in_ticks: bool = False
    count: Expr | None = None
    count_at_entry: bool = False
    """False for the counts that 0.1 accepted, which are read on every tick."""
    items: Expr | None = None
    word: str = ""
    """The name of an event, a message, a slot or a `for_each` item."""
    target: Expr | None = None
    """The `to` of a `send` or an `add`."""
    arguments: tuple[tuple[str, Expr], ...] = ()
    """A leaf's arguments, what a `set` or an `add` writes, or a subtree's private keys."""
    fails: Expr | None = None
    succeeds: Expr | None = None
    transitions: tuple[Transition, ...] = ()
    """Those of `any` first."""

    memory: bool = False
    resume: bool = False
    until: str = "all"
    inertia: Expr | None = None
    limit: Expr | None = None
    per: Expr | None = None
    unless: Expr | None = None
    counts_from: str = "success"
    reset: bool = False
    no_repeat: bool = False

    @property
    def description(self) -> NodeType:
        return NODE_TYPES[self.type]

    @property
    def identity(self) -> str:
        """What must be unchanged for a running node to go on after an edit."""
        return self.key if self.children else f"{self.key} {self.detail}".strip()

    @cached_property
    def is_guarded(self) -> bool:
        """Whether anything is tested or run as it starts or ends."""
        return bool(self.start_if or self.keep_while or self.on or self.hooks)

    @cached_property
    def counts_failure(self) -> bool:
        """Whether a child that fails is still the branch, as a state is."""
        return self.type == "states"

    @property
    def hooks(self) -> tuple[int, ...]:
        return tuple(index for index in (self.on_enter, self.on_exit) if index >= 0)

    @cached_property
    def item_locals(self) -> tuple[str, str]:
        """For a `for_each`: the locals that hold the present item and the whole list."""
        return local_name(self.word, self.path), local_name("all items", self.path)

    def aimed(self) -> dict[str, Expr]:
        """By name, the arguments for want of which it may fail: a leaf's, or a `to`."""
        return dict(self.arguments) | ({"to": self.target} if self.target else {})

    def listeners(self) -> Iterator[Listener]:
        yield from filter(None, (self.on, *(way.on for way in self.transitions)))

    def expressions(self) -> Iterator[Expr]:
        yield from filter(None, _expression_fields(self))
        yield from (expr for _, expr in self.arguments)
        if self.on:
            yield from (self.on.name, self.on.keep)
        for transition in self.transitions:
            yield from transition.expressions()


EXPRESSION_FIELDS = (
    *("start_if", "keep_while", "score", "weight", "test", "duration", "count", "inertia", "limit"),
    *("fails", "succeeds", "items", "target", "per", "unless"),
)
"""The fields of NodeSpec that hold one expression."""
_expression_fields = attrgetter(*EXPRESSION_FIELDS)


class Between(NamedTuple):
    """A range in an agent's `body`, from which a value is drawn for each entity."""

    low: float
    high: float


@dataclass(frozen=True, eq=False)
class AgentSpec:
    """A loaded agent file: its tree, its starting values, and the leaves that it uses."""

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
    locals: Mapping[str, Any] = field(default_factory=dict)
    """The variables that belong to single nodes, with their starting values. See `local_name`."""
    exit_first: bool = False

    def __post_init__(self) -> None:
        if self.nodes and self.nodes[0].remember is not self.remember:
            root = replace(self.nodes[0], remember=self.remember)
            object.__setattr__(self, "nodes", (root, *self.nodes[1:]))

    @cached_property
    def live_nodes(self) -> tuple[NodeSpec, ...]:
        """All but the disabled."""
        return tuple(node for node in self.nodes if not node.disabled)

    @cached_property
    def handlers(self) -> tuple[NodeSpec, ...]:
        return tuple(node for node in self.nodes if node.role == "handler")

    @cached_property
    def heard(self) -> frozenset[str]:
        """The names of the messages for which its tree or its handlers listen."""
        return frozenset(each.name.value for node in self.live_nodes for each in node.listeners())

    def expressions(self) -> Iterator[Expr]:
        """Every part of every expression."""
        return iter(self._parts)

    @cached_property
    def _parts(self) -> tuple[Expr, ...]:
        roots = [expr for _, expr in self.remember]
        roots += [expr for node in self.nodes for expr in node.expressions()]
        return tuple(part for root in roots for part in root.walk())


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


def deciding_node(nodes: Sequence[NodeSpec]) -> NodeSpec:
    """The node whose children are the agent's branches: the root, or what the root only wraps."""
    node = nodes[0]
    while not node.has_branches and len(node.children) == 1:
        node = nodes[node.children[0]]
    if node.has_branches:
        return node
    # In a hand-written tree it may stand beside others, under a parallel.
    return next((nodes[child] for child in node.children if nodes[child].has_branches), nodes[0])


def branch_indices(nodes: Sequence[NodeSpec]) -> tuple[int, ...]:
    """The indices of the nodes that `branch` can name. The `branch` column is a place in this."""
    return deciding_node(nodes).children if nodes else ()


def branch_wrappers(nodes: Sequence[NodeSpec]) -> list[str]:
    """The names from below the root down to the deciding node. Each stands for any branch."""
    names, node = [], deciding_node(nodes)
    while node.parent >= 0:
        names.append(node.name)
        node = nodes[node.parent]
    return names
