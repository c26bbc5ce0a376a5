"""Imports made once by the process from which pytest runs are forked, to make each quick."""

from __future__ import annotations

import importlib
import logging
from importlib.metadata import entry_points

_MODULES = (
    *(
        f"bt_ai.testing.{name}"
        for name in (
            "mutation.pytest_runs",
            "kit.fixture",
            "kit.artifacts",
            "yaml_cases.collecting",
            "yaml_cases.runner",
        )
    ),
    "scipy.spatial",
    *(plugin.module for plugin in entry_points(group="pytest11")),
)

for _name in _MODULES:
    try:
        importlib.import_module(_name)
    except Exception:  # pytest imports it again and reports it, unless that plugin is turned off
        logging.getLogger(__name__).debug("%s cannot be imported ahead", _name, exc_info=True)
