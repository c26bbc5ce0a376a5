"""The tilesets and templates that a Tiled map refers to, within itself or in other files."""

from __future__ import annotations

import bisect
import os
from pathlib import Path
from typing import NamedTuple

from bt_ai import limits
from bt_ai.language.diagnostics import Fault, Position
from bt_ai.level.sources import LevelFiles
from bt_ai.level.tiled.elements import Element, parse


class Tile(NamedTuple):
    """A tile's own element, which is empty unless it has a class or properties, and its tileset."""

    element: Element
    tileset: Element


class Tilesets:
    """Finds a tile by its id. Ids hold only within one map, or within one template."""

    def __init__(self, references: list[Element], others: OtherFiles) -> None:
        self._sets: dict[int, tuple[Element, dict[int, Element]]] = {}
        for reference in references:
            self._sets[reference.whole("firstgid", 1, least=1)] = others.tileset(reference)
        self._firsts = sorted(self._sets)

    def tile(self, id: int, used_at: Position) -> Tile:
        place = bisect.bisect_right(self._firsts, id)
        if not place:
            raise Fault(used_at, f"no tileset has the tile {id}", "Add the tileset in Tiled.")
        first = self._firsts[place - 1]
        tileset, tiles = self._sets[first]
        return Tile(tiles.get(id - first) or Element(tileset.at), tileset)

    def described(self) -> dict[int, Element]:
        """The tiles that have a class, properties or shapes, by id."""
        return {
            first + number: tile
            for first, after in zip(self._firsts, [*self._firsts[1:], 2**32], strict=False)
            for number, tile in self._sets[first][1].items()
            if first + number < after
        }


class OtherFiles:
    """Reads each external tileset and template once."""

    def __init__(self, files: LevelFiles) -> None:
        self._files = files
        self._read: dict[Path, Element] = {}
        self._tiles: dict[Element, dict[int, Element]] = {}
        self._templates: dict[Element, Tilesets] = {}

    def tileset(self, reference: Element) -> tuple[Element, dict[int, Element]]:
        """The tileset, and its tiles by their number in it."""
        is_external = "source" in reference.values
        tileset = self._file(reference, "source", "tileset") if is_external else reference
        if tileset not in self._tiles:
            self._tiles[tileset] = _tiles_of(tileset)
        return tileset, self._tiles[tileset]

    def template(self, instance: Element) -> tuple[Element, Tilesets]:
        """The object that an instance is made from, and the tilesets in which its tile is found."""
        template = self._file(instance, "template", "template")
        original, tileset = template.values.get("object"), template.values.get("tileset")
        if not isinstance(original, Element):
            raise template.wrong("object", "an object")
        if template not in self._templates:
            references = [tileset] if isinstance(tileset, Element) else []
            self._templates[template] = Tilesets(references, self)
        return original, self._templates[template]

    def _file(self, reference: Element, key: str, kind: str) -> Element:
        written = reference.text(key).replace("\\", "/")
        path = Path(os.path.normpath(Path(reference.at.file).parent / written))
        if path not in self._read:
            if len(self._read) >= limits.LEVEL_FILES:
                message = f"the level has more than {limits.LEVEL_FILES:,} tilesets and templates"
                raise Fault(reference.at, message, "Use fewer.")
            self._read[path] = parse(self._files.read(path, f"the {kind}", reference.at), str(path))
        if self._read[path].text("type", kind) != kind:
            raise Fault(reference.at, f"{path} is not a {kind}", "Choose it again in Tiled.")
        return self._read[path]


def _tiles_of(tileset: Element) -> dict[int, Element]:
    tiles, properties = tileset.values.get("tiles"), tileset.values.get("tileproperties")
    if not isinstance(tiles, Element) and not isinstance(properties, Element):
        return {tile.whole("id"): tile for tile in tileset.children("tiles")}
    # JSON before Tiled 1.2 keeps tiles, and their properties apart, in mappings by number.
    found: dict[int, Element] = {}
    for table in (table for table in (tiles, properties) if isinstance(table, Element)):
        for number, entry in table.values.items():
            if not isinstance(entry, Element):
                raise table.wrong(number, "an element")
            tile = found.setdefault(
                Element(entry.at, {"id": number}).whole("id"), Element(entry.at)
            )
            tile.values |= entry.values if table is tiles else {"properties": entry}
    return found
