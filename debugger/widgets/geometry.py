"""Rectangles on the screen, and a camera that pans and zooms within one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]


class Box(NamedTuple):
    """A rectangle, by its top left corner and its size."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, point: Point) -> bool:
        return 0 <= point[0] - self.x < self.width and 0 <= point[1] - self.y < self.height

    def meets(self, other: Box) -> bool:
        return (
            self.x < other.right
            and other.x < self.right
            and self.y < other.bottom
            and other.y < self.bottom
        )

    def grown(self, margin: float) -> Box:
        x, y, width, height = self
        return Box(x - margin, y - margin, width + 2 * margin, height + 2 * margin)


@dataclass
class Camera:
    """The pan and zoom of a view. It is `fitted` to its content until the user moves it."""

    x: float = 0.0
    y: float = 0.0
    """The point at the middle of the view."""
    zoom: float = 1.0
    """Pixels to a unit."""
    size: Point = (1.0, 1.0)
    fitted: bool = True

    @property
    def origin(self) -> Point:
        """Where (0, 0) is in the view."""
        return self.size[0] / 2 - self.x * self.zoom, self.size[1] / 2 - self.y * self.zoom

    def to_view(self, point: Point) -> Point:
        left, top = self.origin
        return left + point[0] * self.zoom, top + point[1] * self.zoom

    def from_view(self, point: Point) -> Point:
        left, top = self.origin
        return (point[0] - left) / self.zoom, (point[1] - top) / self.zoom

    def zoom_to_hold(self, size: Point, margins: Point) -> float:
        return min(max(self.size[n] - 2 * margins[n], 1) / max(size[n], 1e-9) for n in (0, 1))

    def pan(self, by: Point) -> None:
        self.x -= by[0] / self.zoom
        self.y -= by[1] / self.zoom
        self.fitted = False

    def zoom_about(self, point: Point, notches: float, least: float, most: float) -> None:
        """What is under `point` stays there."""
        held = self.from_view(point)
        self.zoom = min(max(self.zoom * 1.2**notches, least), most)
        moved = self.to_view(held)
        self.pan((point[0] - moved[0], point[1] - moved[1]))
