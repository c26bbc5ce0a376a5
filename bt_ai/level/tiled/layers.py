"""A Tiled map's layers, taken out of their groups and decoded."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from bt_ai import limits
from bt_ai.language.diagnostics import Fault, Position
from bt_ai.level.tiled.cells import CellReader, Patch
from bt_ai.level.tiled.elements import Element
from bt_ai.level.tiled.objects import TiledObject, read_object
from bt_ai.level.tiled.tilesets import OtherFiles, Tilesets
from bt_ai.world.geometry import Array


@dataclass(frozen=True, eq=False)
class TiledLayer:
    """A layer of tiles, of objects or of an image."""

    at: Position
    kind: str
    names: tuple[str, ...]
    """Those of its groups, the outermost first, and then its own."""
    offset: Array
    """In pixels, with that of its groups."""
    patches: list[Patch] = field(default_factory=list)
    objects: list[TiledObject] = field(default_factory=list)


def read_layers(root: Element, tilesets: Tilesets, others: OtherFiles) -> list[TiledLayer]:
    cells, layers, objects, points = CellReader(), [], 0, 0
    for element, layer in _flattened(root, (), np.zeros(2)):
        layers.append(layer)
        is_blank = root.flag("infinite") and "chunks" not in element.values
        if layer.kind == "tilelayer" and not is_blank:
            layer.patches.extend(cells.patches(element, root.whole("width"), root.whole("height")))
        objects += len(element.children("objects"))
        if objects > limits.LEVEL_OBJECTS:
            message = f"the level has more than {limits.LEVEL_OBJECTS:,} objects"
            raise Fault(element.at, message, "Use fewer.")
        for each in element.children("objects"):
            layer.objects.append(read_object(each, layer.offset, tilesets, others))
            points += len(layer.objects[-1].points)  # a template can be used over and over
            if points > limits.LEVEL_WALLS:
                message = f"the level's objects have more than {limits.LEVEL_WALLS:,} corners"
                raise Fault(each.at, message, "Use fewer.")
    return layers


def _flattened(
    group: Element, names: tuple[str, ...], offset: Array
) -> Iterator[tuple[Element, TiledLayer]]:
    for element in group.children("layers"):
        own_offset = np.array([element.number("offsetx", 0), element.number("offsety", 0)])
        own_names = (*names, element.text("name").strip())
        layer = TiledLayer(element.at, element.text("type"), own_names, offset + own_offset)
        if layer.kind not in ("group", "tilelayer", "objectgroup", "imagelayer"):
            raise element.wrong("type", "a kind of layer")
        if layer.kind == "group":
            yield from _flattened(element, layer.names, layer.offset)
        else:
            yield element, layer
