"""Enemy behaviour as YAML behaviour trees, run on py_trees.

The public API is what this module, `bt_ai.packs` and `bt_ai.testing` list in `__all__`.
"""

# ruff: noqa: F822 - the lazy names in __all__
from __future__ import annotations

import importlib
from typing import Any

from bt_ai.declarations.explained import Explained
from bt_ai.declarations.leaves import action, array_form, condition, sense
from bt_ai.declarations.types import Kind, Point
from bt_ai.errors import Error, SnapshotError, TickError, UsageError
from bt_ai.events import Event

__version__ = "0.2.0"
__all__ = [
    "Brain",
    "Entity",
    "Error",
    "Event",
    "Explained",
    "Group",
    "Kind",
    "Level",
    "Link",
    "LoadError",
    "Point",
    "Recorder",
    "Simulation",
    "SnapshotError",
    "Status",
    "TickError",
    "Tree",
    "UsageError",
    "action",
    "array_form",
    "condition",
    "load",
    "loads",
    "record",
    "sense",
    "serve",
]

# Imported on first use, so that the command and the pytest plugin start quickly.
# __init__.pyi names them again, for type checkers.
_HOMES = {
    "Status": "py_trees.common",
    "LoadError": "bt_ai.language.diagnostics",
    **dict.fromkeys(("Brain", "Tree", "load", "loads"), "bt_ai.runtime.brain"),
    **dict.fromkeys(("Link", "serve"), "bt_ai.link.serving"),
    "Group": "bt_ai.runtime.group",
    "Level": "bt_ai.level.level",
    **dict.fromkeys(("Recorder", "record"), "bt_ai.capture.recorder"),
    "Entity": "bt_ai.simulation.entity",
    "Simulation": "bt_ai.simulation.simulation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bt_ai' has no attribute '{name}'")
    value = globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return list(__all__)
