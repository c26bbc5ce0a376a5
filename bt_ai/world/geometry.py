"""Vector maths on arrays of shape (n, 2). Angles are degrees, and y points down."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bt_ai.batches import Array as Array

TINY = 1e-12
HUGE = 1e15
"""Stands for an infinite speed or weight in sums, where infinity would make NaN."""
DEGREE = np.pi / 180


def all_true(mask: Array) -> bool:
    """As `mask.all()` for an array of booleans, at a tenth of the fixed cost."""
    return 0 not in mask.tobytes()


def any_true(mask: Array) -> bool:
    """As `mask.any()` for an array of booleans, at a tenth of the fixed cost."""
    return 1 in mask.tobytes()


def vectors(x: ArrayLike, y: ArrayLike) -> Array:
    """Vectors from their x and y parts."""
    result = np.empty((*np.asarray(x).shape, 2))
    result[..., 0], result[..., 1] = x, y
    return result


def length(vector: Array) -> Array:
    x, y = vector[..., 0], vector[..., 1]
    result: Array = np.sqrt(x * x + y * y)
    return result


def unit(vector: Array) -> Array:
    """Of length 1, or 0 where there is no direction."""
    return scaled(vector, 1 / np.maximum(length(vector), TINY))


def scaled(vector: Array, factor: ArrayLike) -> Array:
    """Each vector times its factor, far quicker than broadcasting over an axis of two."""
    result = np.empty(vector.shape)
    np.multiply(vector[..., 0], factor, out=result[..., 0])
    np.multiply(vector[..., 1], factor, out=result[..., 1])
    return result


def dot(a: Array, b: Array) -> Array:
    result: Array = a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]
    return result


def direction(heading: ArrayLike) -> Array:
    """The vector of length 1 for each heading."""
    radians = np.multiply(heading, DEGREE)
    return vectors(np.cos(radians), np.sin(radians))


def heading_of(vector: Array) -> Array:
    """Each vector's heading, from -180 to 180."""
    result: Array = np.arctan2(vector[..., 1], vector[..., 0]) * (1 / DEGREE)
    return result


def turn(start: Any, end: Any) -> Any:
    """The shortest turn from one heading to another, from -180 to 180."""
    change = end - start
    return change - 360 * np.rint(change / 360)


def short_way(offset: float, size: float) -> float:
    """One offset along an axis that wraps, or one turn: `offset - size * rint(offset / size)`."""
    if -size < offset + offset < size:  # as nearly all are, and `round` is slow
        return offset + 0.0
    return offset - size * round(offset / size, 0)


def own_way(ids: Array) -> Array:
    """A direction for each entity, for parting those on one spot.

    Successive ids lie a golden angle apart, so that no two of a few go the same way.
    """
    return direction(ids * 137.50776405)
