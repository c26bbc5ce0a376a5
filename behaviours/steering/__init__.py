"""Steering after Craig Reynolds, "Steering Behaviors For Autonomous Characters" (1999)."""

from . import curves, moves, paths, senses  # noqa: F401 - importing them declares their leaves
from .declaration import pack

__all__ = ["pack"]
