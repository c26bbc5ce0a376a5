"""The workers that Hive Assault planned: ants that forage by trails which spread and fade."""

from . import foraging, trails  # noqa: F401 - importing them declares their leaves
from .declaration import pack

__all__ = ["pack"]
