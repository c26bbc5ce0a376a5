"""The result of one run."""

from __future__ import annotations

from dataclasses import dataclass, field

from bt_ai.sweep.grid import Job

BRANCH = "branch."
"""Starts the name of a metric that is the share of a kind's time spent in a branch."""


@dataclass(frozen=True)
class Result:
    ticks: int = 0
    over: bool = False
    digest: str = ""
    metrics: dict[str, float] = field(default_factory=dict)
    error: str = ""


Results = dict[Job, Result]
