"""Ants that forage by scent trails which spread and fade.

They are the workers that Hive Assault planned.
"""

from . import foraging, trails  # noqa: F401 - importing them declares their leaves
from .declaration import pack

__all__ = ["pack"]
