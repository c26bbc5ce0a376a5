"""Tailgunner (Vectorbeam, 1979, by Dan Sunday), as Tim Skelly describes it: orient and move."""

from . import cannon, flights, routes  # noqa: F401 - importing them declares their leaves
from .declaration import pack

__all__ = ["pack"]
