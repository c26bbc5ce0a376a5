"""Rip-Off (Cinematronics, 1980), after the rules set down by its author, Tim Skelly."""

from . import canisters, combat, waves  # noqa: F401 - importing them declares their leaves
from .declaration import pack

__all__ = ["pack"]
