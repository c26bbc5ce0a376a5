"""The data of a frame: what every entity was and did in one tick, and the scene that it is in."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from bt_ai.batches import Array, Order
from bt_ai.declarations.looks import Look, Overlay
from bt_ai.events import Event
from bt_ai.language.agent.spec import NodeSpec, branch_indices
from bt_ai.runtime.trace import Trace

DRAWN_COLUMNS: Mapping[str, Any] = {
    "id": 0,
    "breed": 0,
    "position": (0.0, 0.0),
    "heading": 0.0,
    "radius": 5.0,
    "branch": -1,
    "present": True,
    "asleep": False,
    "piloted": False,
}
"""The columns that every frame has, each with the value that a game with no world gives it."""
CLASS_KEY = "(class)"
"""In a dict that stands for an object's attributes, the key that holds the name of its class."""
DETAILED_AGENTS = 500
"""Up to this many agents, a frame has the AgentRecord of each. Above it, only of those watched."""


@dataclass(frozen=True, eq=False)
class ArchetypeInfo:
    """What a frame knows of one archetype: its name, look, tree and params."""

    name: str
    kind: str
    look: Look = field(default_factory=Look)
    nodes: tuple[NodeSpec, ...] = ()
    """Empty for a kind that has no tree."""
    params: Mapping[str, Any] = field(default_factory=dict)
    """As loaded. `Frame.params` has their values at a tick."""
    doc: str = ""
    playable: bool = False
    key_users: Mapping[str, tuple[tuple[str, ...], tuple[str, ...]]] = field(default_factory=dict)
    """For a hand-written tree: the names of each key's readers, and of its writers."""
    reads_keys: bool = False
    """It is playable through its tree, and not as one of a pack's own players."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        """All that it answers to: its kind, its variant, and its own name, such as `guard#2`."""
        return self.kind, re.sub(r"#\d+$", "", self.name), self.name

    @cached_property
    def branches(self) -> tuple[str, ...]:
        nodes = self.nodes
        return tuple(nodes[child].name for child in branch_indices(nodes)) if nodes else ()

    @cached_property
    def indices(self) -> Mapping[str, int]:
        """Each node's index by its path."""
        return {node.path: node.index for node in self.nodes}


@dataclass(frozen=True, eq=False)
class SolidAreas:
    """What is solid in a level, for drawing. Its edges are among each frame's walls."""

    tiles: Array
    """A flag for each tile, by row and column. They cover the whole world."""
    shapes: tuple[Array, ...] = ()
    """The corners of each polygon that is not on the grid."""


@dataclass(frozen=True, eq=False)
class SceneInfo:
    """What frames share until a tree changes: the archetypes, the world's size and the YAML.

    A new one is made for each change, so `is` tells whether to lay things out again.
    """

    name: str
    archetypes: tuple[ArchetypeInfo, ...]
    """By the number in the `breed` column."""
    size: tuple[float, float] = (1000.0, 800.0)
    edges: str = "open"
    rate: float = 60.0
    overlays: tuple[Overlay, ...] = ()
    has_world: bool = True
    """False if positions mean nothing, as with lone brains."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The text of each YAML or level file, by the name in a node's `at.file`."""
    about: Mapping[str, str] = field(default_factory=dict)
    """What made it: `engine`, `seed` and so on."""
    earlier_branches: tuple[str, ...] = ()
    """The `coloured_branches` of the scene before a reload, which keep their colours."""
    solid: SolidAreas | None = None

    @cached_property
    def has_listeners(self) -> bool:
        """Whether any tree listens for messages. If none does, none is ever sent."""
        return any(any(node.listeners()) for each in self.archetypes for node in each.nodes)

    @cached_property
    def coloured_branches(self) -> tuple[str, ...]:
        """The names of branches, in the order in which they are given colours."""
        uncoloured = (archetype for archetype in self.archetypes if not archetype.look.colour)
        own = (name for archetype in uncoloured for name in archetype.branches)
        return tuple(dict.fromkeys([*self.earlier_branches, *own]))


class InboxMessage(NamedTuple):
    """A message that waits for an agent's tree to take it."""

    name: str
    value: Any
    sender: Any
    age: float
    """Seconds."""


class SentMessage(NamedTuple):
    """A message between two entities, which are named by id. A sender of 0 is none, or unknown."""

    tick: int
    name: str
    sender: int
    receiver: int
    value: Any
    delay: int
    """Ticks until it arrives. A game's messages are seen only as they arrive, and so have 0."""


class Drawing(NamedTuple):
    """One shape that a leaf has drawn."""

    kind: str
    """`path`, with x and y of each point; `cone`, with x, y, heading, angle and reach; or `text`,
    with x and y or nothing."""
    colour: str
    text: str
    numbers: tuple[float, ...]


class AgentRecord(NamedTuple):
    """One agent at one tick. In its values an entity is an EntityRef."""

    trace: Trace
    """Of the last tick in which it thought, which `trace.tick` tells."""
    blackboard: Mapping[str, Any]
    orders: Sequence[Order] = ()
    locals: Mapping[str, Any] = MappingProxyType({})
    """The variables of single nodes, such as a subtree's private keys. See `local_name`."""
    inbox: Sequence[InboxMessage] = ()
    drawings: Sequence[Drawing] = ()


class Failure(NamedTuple):
    """An exception in a leaf or an expression."""

    message: str
    agent: int = 0
    node: int = 0
    traceback: str = ""


@dataclass(eq=False)  # a frozen one is several times slower to make
class Frame:
    """The record of every entity and agent just after one tick. Nothing in it may be changed."""

    scene: SceneInfo
    tick: int
    time: float
    columns: Mapping[str, Array]
    """DRAWN_COLUMNS, those that overlays name, and often `velocity` and `steer`. By rising id."""
    records: Mapping[int, AgentRecord] = field(default_factory=dict)
    params: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By the name of an archetype."""
    shared: Mapping[str, Any] = field(default_factory=dict)
    events: Sequence[Event] = ()
    walls: Array = field(default_factory=lambda: np.empty((0, 4)))
    state: Mapping[str, Array] = field(default_factory=dict)
    """The parts of the world's state that overlays name."""
    edits: Sequence[str] = ()
    """What was changed from outside just before this tick, in words."""
    failure: Failure | None = None
    over: bool = False
    metrics: Mapping[str, Any] = field(default_factory=dict)
    """The world's counters, such as the score. Those that a pack must measure are left out."""
    close_up: Mapping[str, Array] = field(default_factory=dict)
    """In a crowd: the columns that `columns` leaves out, with `id`, for those watched."""
    names: Mapping[int, str] = field(default_factory=dict)
    """By id, for the agents that their game has named."""
    messages: Sequence[SentMessage] = ()
    """Those sent in this tick. Of very many, the first few and those of the watched."""

    def row(self, id: int) -> int:
        """An entity's place in the columns, or -1."""
        ids = self.columns["id"]
        if not 0 < id < 2**53:
            return -1
        row = int(ids.searchsorted(id))
        return row if row < len(ids) and ids[row] == id else -1

    def values(self, column: str, rows: Array) -> Array | None:
        """None unless the column was kept for all of these rows."""
        if column in self.columns:
            return self.columns[column][rows]
        if column not in self.close_up:
            return None
        ids, kept = self.columns["id"][rows], self.close_up["id"]
        places = np.flatnonzero(np.isin(kept, ids))
        return self.close_up[column][places] if np.array_equal(kept[places], ids) else None

    def archetype_of(self, id: int) -> ArchetypeInfo | None:
        row = self.row(id)
        return self.scene.archetypes[self.columns["breed"][row]] if row >= 0 else None

    def branch_of(self, id: int) -> str | None:
        archetype = self.archetype_of(id)
        place = self.columns["branch"][self.row(id)] if archetype else -1
        return (
            archetype.branches[place]
            if archetype and 0 <= place < len(archetype.branches)
            else None
        )

    def label(self, id: int) -> str:
        if id in self.names:
            return self.names[id]
        archetype = self.archetype_of(id)
        return f"{archetype.names[1] if archetype else 'entity'} {id}"

    def agents(self) -> Array:
        """The ids of those that have a tree."""
        has_tree = np.array([bool(archetype.nodes) for archetype in self.scene.archetypes], bool)
        ids: Array = self.columns["id"][has_tree[self.columns["breed"]]]
        return ids


def columns_for(ids: Sequence[int], **given: Any) -> dict[str, Array]:
    """Columns for a game with no world of ours. `ids` rise; what is not given has its default."""
    if unknown := given.keys() - DRAWN_COLUMNS.keys():
        raise TypeError(f"a frame has no column {min(unknown)!r}")
    columns = {}
    for name, default in DRAWN_COLUMNS.items():
        like = np.asarray(default)
        columns[name] = np.empty((len(ids), *like.shape), like.dtype)
        if len(ids):
            columns[name][...] = ids if name == "id" else given.get(name, default)
    return columns
