"""The one hook through which tools watch or alter trees that they did not load themselves."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Instruments:
    """The callbacks through which coverage and mutation see trees being read and ticked."""

    rewrite: Callable[[Path, Any], Any] | None = None
    """Given a YAML file's path and its located Value, returns the Value to load instead."""
    observe: Callable[[Any, Any], None] | None = None
    """Given an AgentSpec and a Trace after each tick of each agent built while this is set."""
    unsaved: Mapping[Path, str] | None = None
    """Texts to load in place of these files, by resolved path, as the editor tries an edit."""


_NONE = Instruments()
current: ContextVar[Instruments] = ContextVar("bt_ai_instruments", default=_NONE)
