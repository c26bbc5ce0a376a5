"""Sight, hearing and the memory of both, for any game."""

from . import drawings, hearing, memory, sight  # noqa: F401 - importing them declares their leaves
from .declaration import pack

__all__ = ["pack"]
