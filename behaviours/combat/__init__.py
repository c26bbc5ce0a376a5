"""Health, teams, weapons, cover and spawning, for any game."""

# Importing them declares their leaves. Systems run in this order, so shots land before deaths.
from . import cover, projectiles, spawning, weapons, wounds  # noqa: F401
from .declaration import pack

__all__ = ["pack"]
