"""Masks over an archetype's agents, with which the crowd engine says who ticks a node."""

from __future__ import annotations

import numpy as np

from bt_ai.world.geometry import Array

Result = tuple[Array, Array]
"""Masks of those who keep running and those who succeeded. The others that were ticked failed."""


def without(mask: Array, others: Array) -> Array:
    result: Array = mask > others  # one pass, where `mask & ~others` takes two
    return result


anyone = np.count_nonzero
"""Whether a mask holds anyone, several times quicker than `any()`."""
