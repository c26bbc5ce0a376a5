"""A YAML test as it has been read: its setting, its steps and what it claims."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bt_ai.language.diagnostics import Position, Report
from bt_ai.language.yaml.values import Scalar, Value
from bt_ai.testing.kit.time_spans import TimeSpan

Values = dict[Scalar, Any]


@dataclass(frozen=True)
class Given:
    """One item of `given`: entities to add, or a named one to change."""

    at: Position
    kind: Scalar | None
    name: Scalar | None
    placement: Mapping[str, Any]
    columns: Values
    blackboard: Values
    stubs: Values
    landmark: Value | None = None
    """Its `at`, if that names a place or a path, which only the scenario knows."""


@dataclass(frozen=True)
class WrittenClaim:
    """One item of `expect`, `eventually`, `always` or `never`: conditions that hold together."""

    at: Position
    who: Scalar | None
    conditions: Mapping[str, tuple[Scalar, ...]]
    within: TimeSpan | None = None

    @property
    def every(self) -> Scalar | None:
        """The kind in `who: every KIND`."""
        word, _, kind = self.who.text.partition(" ") if self.who else ("", "", "")
        return Scalar(self.who.at, kind.strip()) if self.who and word == "every" and kind else None


@dataclass(frozen=True)
class Send:
    """One item of `send`: a message that the test puts into some inboxes."""

    name: Scalar
    to: Scalar | None = None
    value: Any = None
    sender: Value | None = None


@dataclass
class CaseStep:
    """One step of a test: what it sets up, how long it runs, and what must hold."""

    at: Position
    given: list[Given] = field(default_factory=list)
    remove: list[Scalar] = field(default_factory=list)
    values: dict[str, Values] = field(default_factory=dict)
    """Those of `self`, `blackboard`, `shared` and `stub`."""
    sends: list[Send] = field(default_factory=list)
    claims: dict[str, list[WrittenClaim]] = field(default_factory=dict)
    spans: dict[str, TimeSpan] = field(default_factory=dict)


@dataclass
class Case:
    """One YAML test: what it runs on, and its steps."""

    name: str
    at: Position
    path: Path
    text: str
    has_world: bool
    sources: list[Scalar]
    steps: list[CaseStep]
    leaves: list[Scalar] = field(default_factory=list)
    kinds: list[Scalar] = field(default_factory=list)
    seeds: list[int] | None = None
    empty: bool = False
    settings: dict[Scalar, Value] = field(default_factory=dict)
    walls: list[tuple[float, ...]] | None = None
    snapshot: Scalar | None = None
    params: Values = field(default_factory=dict)
    rate: float = 60
    golden: bool = False

    def report(self) -> Report:
        report = Report()
        report.sources[self.at.file] = self.text
        return report
