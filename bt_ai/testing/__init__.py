"""Test trees headlessly with pytest. A test asks for the fixture `bt`, which is a Kit.

These names are for type annotations: a test needs to import nothing.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bt_ai.testing.kit.fixture import Kit
    from bt_ai.testing.kit.solo import Solo
    from bt_ai.testing.kit.stage import Actor, Stage
    from bt_ai.testing.kit.staged_group import StagedGroup, StagedMember

__all__ = ["Actor", "Kit", "Solo", "Stage", "StagedGroup", "StagedMember"]

# Imported on first use, since every pytest run on the machine loads this package.
_HOMES = {"Actor": "stage", "Kit": "fixture", "Solo": "solo", "Stage": "stage"}
_HOMES |= dict.fromkeys(("StagedGroup", "StagedMember"), "staged_group")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'bt_ai.testing' has no attribute '{name}'")
        return getattr(importlib.import_module(f"bt_ai.testing.kit.{_HOMES[name]}"), name)
