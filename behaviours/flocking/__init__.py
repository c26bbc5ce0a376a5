"""Flocking after Craig Reynolds, "Flocks, Herds, and Schools" (1987), and the models before it."""

from . import budget, measures, obstacles, perception, urges  # noqa: F401 - they declare leaves
from .declaration import pack

__all__ = ["pack"]
