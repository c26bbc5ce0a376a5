"""The result of one run of a sweep."""

from __future__ import annotations

from dataclasses import dataclass, field

from bt_ai.sweep.grid import Job

OVER, TIMED_OUT = "over", "timed_out"
OWN_COLUMNS = ("seed", "ticks", OVER, "digest", "error")
BRANCH = "branch."
"""Starts the name of a metric that is the share of a kind's time spent in a branch."""


@dataclass(frozen=True)
class Result:
    """How one run ended and what was measured in it, or else the error that stopped it."""

    ticks: int = 0
    over: bool = False
    digest: str = ""
    metrics: dict[str, float] = field(default_factory=dict)
    error: str = ""
    timed_out: bool = False
    """Only the clock stopped it: `end: after`, or the sweep's limit of ticks."""
    details: str = ""
    """Whatever else the plan's worker has to say of it, as JSON."""
    inputs: dict[str, str] = field(default_factory=dict, compare=False)
    """The hashes of the files that its process had read."""


Results = dict[Job, Result]
