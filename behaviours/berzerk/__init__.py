"""Berzerk (Stern, 1980, by Alan McNeil): robots in mazes whose walls kill."""

from . import deaths, guns, overlays, rooms, survival, walking  # noqa: F401 - they declare leaves
from .declaration import pack
from .maze import pillar_walls

__all__ = ["pack", "pillar_walls"]
