"""What a loaded scenario is."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bt_ai.declarations.looks import Look
from bt_ai.declarations.pack import Pack
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Diagnostic, Position
from bt_ai.language.expressions.expr import Expr

OBSTACLE = "obstacle"
"""The passive kind that a scenario's `obstacles` are."""


@dataclass(frozen=True)
class Sleep:
    beyond: float
    kind: str


@dataclass(frozen=True, eq=False)
class Archetype:
    """All that are made from one agent file, or one passive kind."""

    name: str
    kind: str
    look: Look
    body: Mapping[str, Any]
    agent: AgentSpec | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    """The agent's params after the scenario's and the caller's changes."""
    think_every: int = 1
    sleep: Sleep | None = None


@dataclass(frozen=True)
class Spawn:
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


@dataclass(frozen=True, eq=False)
class ScenarioSpec:
    name: str
    at: Position
    doc: str
    rate: float
    size: tuple[float, ...]
    edges: str
    walls: tuple[tuple[float, ...], ...]
    archetypes: Mapping[str, Archetype]
    spawns: tuple[Spawn, ...]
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

    def agents(self) -> list[AgentSpec]:
        return [
            archetype.agent for archetype in self.archetypes.values() if archetype.agent is not None
        ]

    def default_ticks(self) -> int:
        """How long to run if nobody says: to its stated end, or ten minutes, or one if endless."""
        return math.ceil(self.end_after or (600 if self.end_when else 60) * self.rate)

    def kinds(self) -> list[str]:
        """Every name that stands for some entities: kinds and variants."""
        return list(dict.fromkeys(n for b in self.archetypes.values() for n in (b.kind, b.name)))
