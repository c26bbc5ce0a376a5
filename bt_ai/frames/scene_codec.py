"""A SceneInfo as bytes, and back. Every field is checked: the bytes may come from anywhere."""

from __future__ import annotations

import dataclasses
import math
import re
import typing
from typing import Any

from bt_ai import limits
from bt_ai.declarations.looks import Look, Overlay
from bt_ai.frames.frame import ArchetypeInfo, SceneInfo
from bt_ai.frames.packing import pack, reading, unpack
from bt_ai.frames.stored_values import thawed
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.language.diagnostics import Position
from bt_ai.language.expressions.expr import Expr
from bt_ai.plain import for_display

_EXPRESSIONS = ("start_if", "keep_while", "score", "weight", "value", "fails", "succeeds")
_TEXTS = ("type", "key", "name", "path", "doc", "detail", "word")
_FLAGS = ("in_ticks", "memory", "resume")
_OVERLAY_TYPES = typing.get_args(typing.get_type_hints(Overlay)["type"])


def encode_scene(scene: SceneInfo) -> bytes:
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
            "cast": [
                {
                    "name": archetype.name,
                    "kind": archetype.kind,
                    "doc": archetype.doc,
                    "playable": archetype.playable,
                    "shape": archetype.look.shape,
                    "colour": archetype.look.colour,
                    "params": named_values(archetype.params),
                    "nodes": [_plain_node(node) for node in archetype.nodes],
                }
                for archetype in scene.archetypes
            ],
        }
    )


def named_values(values: typing.Mapping[Any, Any]) -> list[Any]:
    return [[str(key), for_display(value)] for key, value in values.items()]


def read_named_values(pairs: Any) -> dict[str, Any]:
    return {str(key): thawed(value) for key, value in pairs}


def _plain_node(node: NodeSpec) -> dict[str, Any]:
    plain = {name: value for name in (*_TEXTS, *_FLAGS) if (value := getattr(node, name))}
    plain |= {name: _plain_expr(expr) for name in _EXPRESSIONS if (expr := getattr(node, name))}
    arguments = [[name, _plain_expr(expr)] for name, expr in node.arguments]
    return plain | {"at": node.at, "parent": node.parent, "arguments": arguments}


def _plain_expr(expr: Expr) -> list[Any]:
    args = [_plain_expr(arg) for arg in expr.args]
    return [expr.op, for_display(expr.value), args, expr.names, expr.type, expr.slot, expr.at]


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
        )


def _read_archetype(plain: dict[str, Any]) -> ArchetypeInfo:
    shape = tuple(tuple((float(x), float(y)) for x, y in line) for line in plain["shape"])
    is_drawable = any(len(line) > 1 for line in shape)
    return ArchetypeInfo(
        str(plain["name"]),
        str(plain["kind"]),
        Look(shape if is_drawable else Look().shape, _colour(plain["colour"], "")),
        _read_nodes(plain["nodes"]),
        read_named_values(plain["params"]),
        str(plain["doc"]),
        bool(plain["playable"]),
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


def _read_nodes(plain: list[dict[str, Any]]) -> tuple[NodeSpec, ...]:
    """Children and ends follow from the parents, so whatever is read is a proper tree."""
    if len(plain) > limits.TREE_NODES:
        raise ValueError("a tree has too many nodes")
    children: list[list[int]] = [[] for _ in plain]
    ends, above = [len(plain)] * len(plain), [0]
    for index, node in enumerate(plain[1:], 1):
        while above[-1] != node["parent"]:
            ends[above.pop()] = index
        children[above[-1]].append(index)
        above.append(index)
        if len(above) > 2 * limits.TREE_DEPTH:
            raise ValueError("a tree is too deep")
    nodes = []
    for index, node in enumerate(plain):
        fields: dict[str, Any] = {name: str(node.get(name, "")) for name in _TEXTS}
        fields |= {name: bool(node.get(name)) for name in _FLAGS}
        fields |= {name: _read_expr(node[name]) for name in _EXPRESSIONS if name in node}
        nodes.append(
            NodeSpec(
                index=index,
                at=_position(node["at"]),
                parent=int(node["parent"]) if index else -1,
                children=tuple(children[index]),
                end=ends[index],
                arguments=tuple((str(k), _read_expr(v)) for k, v in node["arguments"]),
                **fields,
            )
        )
    return tuple(nodes)


def _read_expr(plain: list[Any]) -> Expr:
    op, value, args, names, kind, slot, at = plain
    parts = tuple(map(_read_expr, args))
    expr = Expr(
        str(op), thawed(value), parts, tuple(map(str, names)), kind, int(slot), _position(at)
    )
    if not isinstance(expr.text + kind, str):  # spelling it out finds unknown and ill-formed ops
        raise TypeError("an expression has no text")
    return expr


def _position(plain: list[Any]) -> Position:
    file, line, column = plain
    return Position(str(file), int(line), int(column))
