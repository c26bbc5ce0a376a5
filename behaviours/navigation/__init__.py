"""Path finding, patrols, doors and bodies that collide, for any game."""

from . import crowding, doors, drawing, patrols, senses, teleports, walking  # noqa: F401 - importing them declares their leaves
from .declaration import pack

__all__ = ["pack"]
