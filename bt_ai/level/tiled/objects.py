"""A Tiled object with its template and tile taken into account, and its outline in the map."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bt_ai.language.diagnostics import Position
from bt_ai.level.layout import Property
from bt_ai.level.outlines import corners
from bt_ai.level.tiled.cells import ID_BITS
from bt_ai.level.tiled.elements import Element
from bt_ai.level.tiled.properties import ObjectLookup, class_of, properties_of
from bt_ai.level.tiled.tilesets import OtherFiles, Tile, Tilesets
from bt_ai.world.geometry import Array, direction

Shape = Literal["point", "polyline", "polygon", "ellipse", "capsule", "text", "tile", "rectangle"]
_MARKED: tuple[Shape, ...] = ("point", "polyline", "polygon", "ellipse", "capsule", "text")
_ROUND = np.array([quarter * 90 + step * 15.0 for quarter in range(4) for step in range(7)])
"""The angles of a rounded outline's corners. Each quarter has both its ends."""


@dataclass(frozen=True, eq=False)
class TiledObject:
    """An object of an object layer. Its lengths are the map's pixels."""

    at: Position
    id: int
    name: str
    class_name: str
    shape: Shape
    points: Array
    """Its outline, its line, or its one point."""
    centre: Array
    span: float
    """Its longer side."""
    rotation: float
    sources: tuple[Element, ...]
    """Its tile, its template and itself, of which a later overrides an earlier."""

    def properties(self, referred: ObjectLookup) -> dict[str, Property]:
        return {k: v for each in self.sources for k, v in properties_of(each, referred).items()}

    def __str__(self) -> str:
        words = ["the", "tile object" if self.shape == "tile" else self.shape]
        words += [f"'{self.name}'"] if self.name else []
        return " ".join(words + ([f"of class '{self.class_name}'"] if self.class_name else []))


def read_object(own: Element, offset: Array, tilesets: Tilesets, others: OtherFiles) -> TiledObject:
    """Reads one object. `offset` is that of its layer, with the groups that hold the layer."""
    sources, merged = [own], own
    if "template" in own.values:
        original, its_tilesets = others.template(own)
        sources, merged = [original, own], Element(own.at, original.values | own.values)
        tilesets = tilesets if "gid" in own.values else its_tilesets
    tile_id = merged.whole("gid", 0) & ID_BITS
    tile = tilesets.tile(tile_id, own.at) if tile_id else None
    sources[:0] = [tile.element] if tile else []
    marked = (s for e in (own, merged) for s in _MARKED if e.values.get(s) not in (None, False))
    shape, points = _outline(merged, "tile" if tile else next(marked, "rectangle"), tile)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    span = float(np.ptp(points, axis=0).max())
    if rotation := merged.number("rotation", 0):
        cos, sin = direction(np.array([rotation]))[0].round(15)
        points, centre = (each @ np.array([[cos, sin], [-sin, cos]]) for each in (points, centre))
    origin = offset + np.array([merged.number("x", 0), merged.number("y", 0)])
    class_name = next(filter(None, map(class_of, reversed(sources))), "")
    return TiledObject(
        own.at, own.whole("id", 0), merged.text("name"), class_name, shape,
        points + origin, centre + origin, span, rotation, tuple(sources),
    )  # fmt: skip


def _outline(element: Element, shape: Shape, tile: Tile | None) -> tuple[Shape, Array]:
    """An object's shape and points, before it is turned or moved. With no size it is a point."""
    if shape in ("polygon", "polyline"):
        return shape, _listed_points(element, shape)
    size = np.array([element.number("width", 0), element.number("height", 0)])
    if tile:
        if not size.any():
            size = np.array([tile.tileset.number(key, 0) for key in ("tilewidth", "tileheight")])
        return shape, corners(np.array([[0, 0, *size]]))[0] - size * _anchor(tile.tileset)
    if shape == "point" or not size.any():
        return "point", np.zeros((1, 2))
    if shape in ("ellipse", "capsule"):
        radii = size / 2 if shape == "ellipse" else np.full(2, size.min() / 2)
        quarters = np.repeat([[1, 1], [-1, 1], [-1, -1], [1, -1]], len(_ROUND) // 4, axis=0)
        return shape, size / 2 + quarters * (size / 2 - radii) + direction(_ROUND).round(15) * radii
    return shape, corners(np.array([[0, 0, *size]]))[0]


def _anchor(tileset: Element) -> tuple[float, float]:
    """Where in a tile object its x and y are, as shares of its size."""
    word = tileset.text("objectalignment", "unspecified").replace("unspecified", "bottomleft")
    across = 0 if "left" in word else 1 if "right" in word else 0.5
    return across, 0 if "top" in word else 1 if "bottom" in word else 0.5


def _listed_points(element: Element, key: str) -> Array:
    written = element.values[key]
    if isinstance(written, Element):
        pairs = (pair.partition(",") for pair in written.text("points").split())
        points = [Element(written.at, {"x": x, "y": y}) for x, _, y in pairs]
    else:
        points = element.children(key)
    if not points:
        raise element.wrong(key, "a list of points")
    return np.array([[point.number("x"), point.number("y")] for point in points])
