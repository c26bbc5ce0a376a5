"""A loaded scenario: its world, its archetypes and what is spawned at the start."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from bt_ai.declarations.looks import Look
from bt_ai.declarations.pack import Pack
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Diagnostic, Position
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.yaml.values import Scalar

if TYPE_CHECKING:
    from bt_ai.level.layout import Layout

OBSTACLE = "obstacle"
"""The passive kind that a scenario's `obstacles` are."""


@dataclass(frozen=True)
class Sleep:
    """The rule by which an agent ticks no tree while further than `beyond` from all of a kind."""

    beyond: float
    kind: str
    margin: float = 0.0
    """How much further one that is awake may go before it falls asleep."""


@dataclass(frozen=True, eq=False)
class Archetype:
    """What entities are made from: an agent file or a passive kind, with a spawn item's settings.

    Items of one agent that differ in params, look, think rate or sleep have an archetype each.
    """

    name: str
    """Its variant; or `guard#2` if it is for the second item of `guard`, which differs."""
    kind: str
    look: Look
    body: Mapping[str, Any]
    agent: AgentSpec | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    """The agent's params after the scenario's and the caller's changes."""
    think_every: int = 1
    sleep: Sleep | None = None
    blackboard: Mapping[str, Any] = field(default_factory=dict)
    """For a passive kind: its keys, with the values of one that is given none."""
    item: int = 1
    """Which of its variant's spawn items first had these settings."""
    set_over: Mapping[str, Any] = field(default_factory=dict)
    """The files' own values of the params that the caller has set."""

    @property
    def reads_keys(self) -> bool:
        """Whether its tree goes on while a person pilots it."""
        return self.agent is not None and any(pack.reads_keys for pack in self.agent.packs)

    @property
    def variant(self) -> str:
        """The name of its agent file's agent, or of its passive kind."""
        return self.name.removesuffix(f"#{self.item}") if self.item > 1 else self.name


@dataclass(frozen=True)
class SpawnItem:
    """Some entities of one archetype, and where they start. `at` is the item's place in a file."""

    archetype: str
    at: Position
    count: int = 1
    points: tuple[tuple[float, ...], ...] = ()
    """Used in turn. With none, they are placed at random in `area`, or in the whole world."""
    area: tuple[float, ...] | None = None
    spread: float = 0
    ring: float = 0
    heading: float | None = None
    speed: float | None = None
    body: Mapping[str, Any] = field(default_factory=dict)
    blackboard: Mapping[str, Any] = field(default_factory=dict)
    is_marked: bool = False
    """Its points are marks or objects of the level, not written in the scenario."""
    item: int | str | None = None
    """Its item's index in `spawn`, or its key in the legend."""
    level_params: tuple[str, ...] = ()
    """The params that the properties of its Tiled object set."""


@dataclass(frozen=True)
class Never:
    """An invariant from a scenario's `never`, as written.

    With no kind it is about the whole world.
    """

    kind: Scalar | None
    expression: Scalar


@dataclass(frozen=True, eq=False)
class ScenarioSpec:
    """All that a scenario file says, checked, with its agents and its level."""

    name: str
    at: Position
    doc: str
    rate: float
    size: tuple[float, ...]
    edges: str
    walls: tuple[tuple[float, ...], ...]
    """Those of its level, and then its own."""
    archetypes: Mapping[str, Archetype]
    spawns: tuple[SpawnItem, ...]
    shared: Mapping[str, Any]
    rules: Mapping[str, Any]
    end_after: float | None
    """Ticks."""
    end_when: Expr | None
    packs: tuple[Pack, ...]
    sources: Mapping[str, str]
    python_files: tuple[str, ...]
    declared: Mapping[str, Position]
    """Where each shared key's value stands, under `shared.KEY`."""
    allow: tuple[str, ...]
    warnings: tuple[Diagnostic, ...] = ()
    level: Layout | None = None
    places: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    paths: Mapping[str, tuple[tuple[float, float], ...]] = field(default_factory=dict)
    never: tuple[Never, ...] = ()
    spawned: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """The archetype or kind for each item in a tree, by its agent's name and its ItemName."""

    def agents(self) -> list[AgentSpec]:
        by_variant = {each.variant: each.agent for each in self.archetypes.values()}
        return [agent for agent in by_variant.values() if agent is not None]

    def default_ticks(self) -> int:
        """How long to run if nobody says: to its stated end, or ten minutes, or one if endless."""
        return math.ceil(self.end_after or (600 if self.end_when else 60) * self.rate)

    def kinds(self) -> list[str]:
        """Every name that stands for some entities: kinds and variants."""
        archetypes = self.archetypes.values()
        return list(dict.fromkeys(n for each in archetypes for n in (each.kind, each.variant)))
