"""Restoring a snapshot that was taken before its scenario's files were changed.

A scenario lists copies of its former files under `earlier`, oldest first. Its edition is how many
it lists, and a snapshot notes the edition that it was taken in.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.plain import Convert
from bt_ai.runtime import snapshots
from bt_ai.simulation import saving
from bt_ai.simulation.reloading import swap
from bt_ai.simulation.run import Run


def mark(run: Run) -> dict[str, int]:
    """What a snapshot adds, to say which edition it is of. The first needs nothing."""
    return {"edition": len(run.spec.earlier)} if run.spec.earlier else {}


def restore(run: Run, read: Callable[[], ScenarioSpec], data: Any, decode: Convert | None) -> None:
    """Goes over to the snapshot's own edition first. `read` gives the newest.

    Nothing changes unless all of the snapshot can be read.
    """
    run.between_steps("restore")
    with snapshots.reading(data, "simulation"):
        edition = int(data.get("edition", 0))
        if edition < 0:
            raise ValueError("its edition is out of range")
    if edition != len(run.spec.earlier):
        spec = read()
        if edition < len(spec.earlier):
            spec = dataclasses.replace(spec.earlier[edition](), earlier=spec.earlier[:edition])
        if len(spec.earlier) != len(run.spec.earlier):
            saving.restore(Run(spec, run.world.seed, run.engine), data, decode=decode)  # a trial
            swap(run, spec)
    saving.restore(run, data, decode=decode)
