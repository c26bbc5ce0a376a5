"""The type of a point in a simulation, such as an entity's position."""

from __future__ import annotations

from typing import Any, NamedTuple


class Vector(NamedTuple):
    """A pair that adds, subtracts and scales as a vector does."""

    x: float
    y: float

    def __add__(self, other: Any) -> Vector:
        return Vector(self.x + other[0], self.y + other[1])

    def __sub__(self, other: Any) -> Vector:
        return Vector(self.x - other[0], self.y - other[1])

    def __rsub__(self, other: Any) -> Vector:
        return Vector(other[0] - self.x, other[1] - self.y)

    def __mul__(self, factor: float) -> Vector:  # type: ignore[override]
        return Vector(self.x * factor, self.y * factor)

    def __truediv__(self, divisor: float) -> Vector:
        return Vector(self.x / divisor, self.y / divisor)

    def __neg__(self) -> Vector:
        return Vector(-self.x, -self.y)

    def __radd__(self, other: Any) -> Vector:
        return self.__add__(other)

    def __rmul__(self, factor: float) -> Vector:  # type: ignore[override]
        return self * factor
