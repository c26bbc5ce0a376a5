"""A SceneInfo as bytes, and back. Every field is checked: the bytes may come from anywhere."""

from __future__ import annotations

import dataclasses
import math
import re
import typing
from typing import Any

from bt_ai import limits
from bt_ai.batches import Array
from bt_ai.declarations.looks import Look, Overlay
from bt_ai.frames.frame import ArchetypeInfo, SceneInfo, SolidAreas
from bt_ai.frames.packing import VERSION, pack, reading, unpack
from bt_ai.frames.stored_nodes import plain_node, read_nodes
from bt_ai.frames.stored_values import thawed
from bt_ai.frames.version_1 import version_1_node
from bt_ai.plain import for_display

_OVERLAY_TYPES = typing.get_args(typing.get_type_hints(Overlay)["type"])


def encode_scene(scene: SceneInfo, version: int = VERSION) -> bytes:
    """Raises FormatError for a tree that the version cannot hold."""
    node_form = plain_node if version > 1 else version_1_node
    return pack(
        {
            "name": scene.name,
            "size": scene.size,
            "edges": scene.edges,
            "rate": scene.rate,
            "has_world": scene.has_world,
            "overlays": [dataclasses.asdict(overlay) for overlay in scene.overlays],
            "sources": list(scene.sources.items()),
            "about": list(scene.about.items()),
            "earlier_branches": scene.earlier_branches,
            "solid": scene.solid and [scene.solid.tiles, scene.solid.shapes],
            "cast": [
                {
                    "name": archetype.name,
                    "kind": archetype.kind,
                    "doc": archetype.doc,
                    "playable": archetype.playable,
                    **({"reads_keys": True} if archetype.reads_keys else {}),
                    "shape": archetype.look.shape,
                    "colour": archetype.look.colour,
                    "params": named_values(archetype.params),
                    "nodes": [node_form(node) for node in archetype.nodes],
                    "key_users": [[key, *users] for key, users in archetype.key_users.items()],
                }
                for archetype in scene.archetypes
            ],
        }
    )


def named_values(values: typing.Mapping[Any, Any]) -> list[Any]:
    return [[str(key), for_display(value)] for key, value in values.items()]


def read_named_values(pairs: Any) -> dict[str, Any]:
    return {str(key): thawed(value) for key, value in pairs}


def decode_scene(data: bytes) -> SceneInfo:
    with reading("the description of the trees"):
        plain = unpack(data)
        width, height, rate = (float(number) for number in (*plain["size"], plain["rate"]))
        if not all(0 < number < math.inf for number in (width, height, rate)):
            raise ValueError("the world has no proper size or rate")
        return SceneInfo(
            str(plain["name"]),
            tuple(map(_read_archetype, plain["cast"])),
            (width, height),
            str(plain["edges"]),
            rate,
            tuple(_read_overlay(o) for o in plain["overlays"] if o["type"] in _OVERLAY_TYPES),
            bool(plain["has_world"]),
            {str(name): str(text) for name, text in plain["sources"]},
            {str(name): str(text) for name, text in plain["about"]},
            tuple(map(str, plain.get("earlier_branches", ()))),
            _read_solid(*plain["solid"]) if plain.get("solid") else None,
        )


def _read_solid(tiles: Array, shapes: list[Array]) -> SolidAreas:
    if tiles.ndim != 2 or not 0 < tiles.size <= limits.LEVEL_TILES:
        raise ValueError("the level has no proper grid")
    if not all(
        shape.ndim == 2 and shape.shape[1] == 2 and (abs(shape) < 1e150).all() for shape in shapes
    ):
        raise ValueError("a shape of the level has no proper corners")
    return SolidAreas(tiles.astype(bool), tuple(shapes))


def _read_archetype(plain: dict[str, Any]) -> ArchetypeInfo:
    shape = tuple(tuple((float(x), float(y)) for x, y in line) for line in plain["shape"])
    is_drawable = any(len(line) > 1 for line in shape)
    return ArchetypeInfo(
        str(plain["name"]),
        str(plain["kind"]),
        Look(shape if is_drawable else Look().shape, _colour(plain["colour"], "")),
        read_nodes(plain["nodes"]),
        read_named_values(plain["params"]),
        str(plain["doc"]),
        bool(plain["playable"]),
        {
            str(key): (tuple(map(str, readers)), tuple(map(str, writers)))
            for key, readers, writers in plain.get("key_users", ())
        },
        bool(plain.get("reads_keys")),
    )


def _colour(text: str, otherwise: str) -> str:
    return text if re.fullmatch("#[0-9a-fA-F]{6}", text) else otherwise


def _read_overlay(plain: dict[str, Any]) -> Overlay:
    arc = plain["arc"]
    return Overlay(
        str(plain["label"]),
        plain["type"],
        str(plain["source"]),
        str(plain["kind"]),
        _colour(plain["colour"], Overlay.colour),
        bool(plain["always"]),
        float(plain["scale"]),
        arc if isinstance(arc, str) else float(arc),
    )
