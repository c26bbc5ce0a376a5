"""From a Tiled map to a Layout: which tiles and objects block, and which mark something."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from bt_ai import limits
from bt_ai.language.diagnostics import Fault, Position, closest, suggest
from bt_ai.level import outlines
from bt_ai.level.layout import XY, Layout, Marker, Property, check_extent
from bt_ai.level.sources import LevelFiles
from bt_ai.level.tiled.elements import Element, parse
from bt_ai.level.tiled.layers import TiledLayer, read_layers
from bt_ai.level.tiled.objects import TiledObject
from bt_ai.level.tiled.properties import is_solid, properties_of
from bt_ai.level.tiled.tilesets import OtherFiles, Tilesets
from bt_ai.world.geometry import Array

_SOLID_LAYERS = ("walls", "collision")


class TiledReader:
    """Reads one Tiled map into a Layout.

    Whether a layer is hidden makes no difference: collision layers often are.
    """

    def __init__(
        self, files: LevelFiles, solid: Mapping[str, Position] | None, legend: Collection[str]
    ) -> None:
        self._others, self._solid, self._legend = OtherFiles(files), solid, legend
        self._shapes: list[Array] = []
        self._fences: list[Array] = []
        self._markers: list[Marker] = []
        self._places: dict[str, XY] = {}
        self._paths: dict[str, tuple[XY, ...]] = {}
        self._ignored: list[tuple[Position, str, str]] = []
        self._objects: dict[int, TiledObject] = {}
        self._referred: set[int] = set()
        self._origin: Array = np.zeros(2)
        """The pixel of the map that is the world's top left corner."""
        self._scale = 1.0

    def read(self, path: Path, text: str, tile: float | None) -> Layout:
        """Reads a map. With a `tile`, it is scaled so that its tiles are that wide."""
        root = parse(text, str(path))
        _check_kind(root)
        pixels = np.array([root.whole(key, least=1) for key in ("tilewidth", "tileheight")], float)
        if not root.flag("infinite"):
            check_extent(root.whole("width"), root.whole("height"), root.at)
        tilesets = Tilesets(root.children("tilesets"), self._others)
        layers = read_layers(root, tilesets, self._others)
        blocking = self._blocking(layers)
        first, end = _bounds(root, layers, pixels)
        self._origin, self._scale = first * pixels, float(tile / pixels[0]) if tile else 1.0
        self._objects = {each.id: each for layer in layers for each in layer.objects if each.id}
        solid = np.zeros((end - first)[::-1], bool)
        solid_ids = self._solid_ids(tilesets)
        for layer in layers:
            self._add_tiles(layer, layer in blocking, solid_ids, tilesets, solid, pixels)
        unmarked = [
            (each, layer)
            for layer in layers
            for each in layer.objects
            if not self._add_marker(each)
        ]
        self._note_ignored(
            [pair for pair in unmarked if not self._add_object(pair[0], pair[1] in blocking)]
        )
        width, height = (pixels * self._scale).tolist()
        return Layout(
            (width, height), solid, tuple(self._shapes), tuple(self._fences), tuple(self._markers),
            self._places, self._paths, tuple(self._ignored),
        )  # fmt: skip

    def _blocking(self, layers: list[TiledLayer]) -> set[TiledLayer]:
        """The layers that are solid. A group's name stands for all the layers in it."""
        names = [name for layer in layers for name in layer.names]
        known = {name.casefold() for name in names}
        for name, at in (self._solid or {}).items():
            if name.casefold() not in known:
                raise Fault(at, f"the level has no layer '{name}'", suggest(name, names))
        wanted = {n.casefold() for n in (_SOLID_LAYERS if self._solid is None else self._solid)}
        return {layer for layer in layers if wanted & {name.casefold() for name in layer.names}}

    def _solid_ids(self, tilesets: Tilesets) -> list[int]:
        tiles = tilesets.described()
        shaped = [tile for tile in tiles.values() if "objectgroup" in tile.values]
        if shaped:
            fix = "A tile blocks whole or not at all. Draw finer shapes on a solid object layer."
            self._ignored.append((shaped[0].at, "the collision shape of each tile", fix))
        marked = [id for id, tile in tiles.items() if is_solid(properties_of(tile))]
        if marked and self._solid is not None:
            fix = "It counts only where the map's 'solid' names no layers."
            self._ignored.append((tiles[marked[0]].at, "the property 'solid' of tiles", fix))
        return marked if self._solid is None else []

    def _add_tiles(
        self,
        layer: TiledLayer,
        blocks: bool,
        solid_ids: list[int],
        tilesets: Tilesets,
        solid: Array,
        pixels: Array,
    ) -> None:
        has_effect = blocks
        for patch in layer.patches:
            if patch.ids.any():
                tilesets.tile(int(patch.ids[patch.ids > 0].min()), patch.at)
            flags = patch.ids > 0 if blocks else np.isin(patch.ids, solid_ids)
            has_effect |= bool(flags.any())
            corner = np.add((patch.column, patch.row), (layer.offset - self._origin) / pixels)
            if (corner == np.rint(corner)).all():
                cells = np.argwhere(flags) + corner[::-1].astype(int)
                cells = cells[((cells >= 0) & (cells < solid.shape)).all(axis=1)]
                solid[cells[:, 0], cells[:, 1]] = True
            else:  # moved off the grid by an offset
                boxes = outlines.corners(outlines.rectangles(flags))
                if 4 * (len(self._shapes) + len(boxes)) > limits.LEVEL_WALLS:
                    message = (
                        f"off the grid, this layer makes more than {limits.LEVEL_WALLS:,} walls"
                    )
                    raise Fault(layer.at, message, "Give it an offset of whole tiles.")
                self._shapes.extend((boxes + corner) * pixels * self._scale)
        name = layer.names[-1]
        if layer.kind == "imagelayer":
            self._ignored.append((layer.at, f"the image layer '{name}'", "Images are not drawn."))
        elif not has_effect and any(patch.ids.any() for patch in layer.patches):
            fix = "If its tiles should block, name it in the map's 'solid'."
            self._ignored.append((layer.at, f"the tile layer '{name}'", fix))

    def _add_marker(self, each: TiledObject) -> bool:
        """Adds an object as a marker if the legend has it, and tells whether it did."""
        label = next((word for word in (each.class_name, each.name) if word in self._legend), None)
        if label is not None:
            (point,) = self._in_world(each.centre[None])
            properties, span = each.properties(self._value_of), each.span * self._scale
            heading = each.rotation or None
            self._markers.append(Marker(label, each.at, point, heading, properties, span))
        return label is not None

    def _add_object(self, each: TiledObject, is_on_solid_layer: bool) -> bool:
        """Adds an object as a wall, a place or a path. False if it has no effect."""
        is_solid_tile = each.shape == "tile" and is_solid(each.properties(lambda id: None))
        blocks = is_on_solid_layer or (is_solid_tile and self._solid is None)
        points, name = self._in_world(each.points), _as_name(each.name)
        if blocks and each.shape not in ("point", "text"):
            (self._fences if each.shape == "polyline" else self._shapes).append(np.array(points))
        elif name and each.shape == "point" and name not in self._places:
            self._places[name] = points[0]
        elif name and each.shape == "polyline" and name not in self._paths:
            self._paths[name] = points
        else:
            return each.id in self._referred
        return True

    def _note_ignored(self, objects: list[tuple[TiledObject, TiledLayer]]) -> None:
        """Notes objects that have no effect, once for those of a layer that are alike."""
        alike: dict[tuple[str, TiledLayer], list[TiledObject]] = {}
        for each, layer in objects:
            alike.setdefault((str(each), layer), []).append(each)
        for (what, layer), (first, *others) in alike.items():
            fix = f"Put its class or name in the 'legend', or '{layer.names[-1]}' in 'solid'."
            if meant := closest(first.class_name or first.name, self._legend):
                fix = f"Did you mean '{meant}', which the legend has?"
            elif _as_name(first.name) and first.shape in ("point", "polyline"):
                fix = "An earlier one has that name: rename it, or put the name in the 'legend'."
            more = f", with {len(others)} more like it," if others else ""
            self._ignored.append((first.at, what + more, fix))

    def _value_of(self, id: int) -> Property:
        """The value of a reference to an object: a line's points, or else its centre."""
        if id not in self._objects:
            return None
        self._referred.add(id)
        each = self._objects[id]
        if each.shape in ("polyline", "polygon"):
            return list(self._in_world(each.points))
        return self._in_world(each.centre[None])[0]

    def _in_world(self, points: Array) -> tuple[XY, ...]:
        return tuple((x, y) for x, y in ((points - self._origin) * self._scale).tolist())


def _check_kind(root: Element) -> None:
    kind = root.text("type", "map")
    if kind != "map" or not root.values.keys() & {"orientation", "layers"}:
        what = (
            f"a Tiled {kind}, not a map" if kind in ("tileset", "template") else "not a Tiled map"
        )
        raise Fault(root.at, f"this is {what}", "Name a .tmx or .tmj map. LDtk can export one.")
    if (orientation := root.text("orientation", "orthogonal")) != "orthogonal":
        fix = "Only orthogonal maps are read: change Orientation in Tiled's map properties."
        raise Fault(root.at, f"the map is {orientation}", fix)


def _bounds(root: Element, layers: list[TiledLayer], pixels: Array) -> tuple[Array, Array]:
    """The first column and row, and those past the last. An infinite map ends with its content."""
    if not root.flag("infinite"):
        return np.zeros(2, int), np.array([root.whole("width"), root.whole("height")])
    reached = [np.zeros((1, 2))]
    for layer in layers:
        for patch in (patch for patch in layer.patches if patch.ids.any()):
            cells = np.argwhere(patch.ids)[:, ::-1] + (patch.column, patch.row)
            reached.append([cells.min(axis=0), cells.max(axis=0) + 1] + layer.offset / pixels)
        for each in layer.objects:  # the tile on which its centre stands is part of the world
            reached += [each.points / pixels, np.floor(each.centre[None] / pixels) + 1]
    points = np.vstack(reached)
    first, end = np.floor(points.min(axis=0)).astype(int), np.ceil(points.max(axis=0)).astype(int)
    columns, rows = (end - first).tolist()
    check_extent(columns, rows, root.at)
    return first, end


def _as_name(text: str) -> str:
    """An object's name as it is written after `places.`: 'north exit' is north_exit."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", text).strip())
    return f"_{name}" if name[:1].isdigit() else name
