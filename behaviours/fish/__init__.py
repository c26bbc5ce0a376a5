"""Fish after Xiaoyuan Tu and Demetri Terzopoulos, "Artificial Fishes" (1994)."""

from . import breeding, feeding, minds  # noqa: F401 - importing them declares their leaves
from .declaration import pack

__all__ = ["pack"]
