"""Random numbers as a pure function of seed, entity, call site and tick.

There is no stream to advance, so a draw never depends on who drew before. The scalar and the
array form give the same bits. The mixer is SplitMix64's finaliser (Steele, Lea and Flood, 2014).
"""

from __future__ import annotations

import hashlib
from functools import lru_cache
from typing import Any

_MASK = (1 << 64) - 1
_ODD = 0x9E3779B97F4A7C15
_UNIT = 2.0**-53


def site_key(text: str) -> int:
    """A number for a call site that is the same in every process, unlike `hash`."""
    digest = hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=6).digest()
    return int.from_bytes(digest, "little")


def _mix(bits: Any) -> Any:
    bits = ((bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    bits = ((bits ^ (bits >> 27)) * 0x94D049BB133111EB) & _MASK
    return bits ^ (bits >> 31)


def draw(seed: int, entity: Any, site: int, tick: int) -> Any:
    """A number in [0, 1) for an entity id, or one for each id in a uint64 array."""
    return (_mix((entity * _ODD + _moment(seed, site, tick)) & _MASK) >> 11) * _UNIT


@lru_cache(maxsize=64)
def _moment(seed: int, site: int, tick: int) -> Any:
    return _mix((_mix((_mix((seed + _ODD) & _MASK) + site) & _MASK) + tick * _ODD) & _MASK)


def item_key(outer: Any, item: Any) -> Any:
    """Added to an entity's id inside a query, so that each item has draws of its own."""
    return ((outer + ((item + 1) << 32)) * _ODD) & _MASK
