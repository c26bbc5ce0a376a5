"""Small Tiled maps for tests, written as TMX or as JSON. Their tiles are 10 pixels wide."""

import base64
import gzip
import json
import struct
import zlib

ROOM = [1, 1, 1, 1, 1, 0, 0, 1, 1, 0, 1, 1]
"""Four columns and three rows."""
TILESET = '<tileset firstgid="1" name="t" tilewidth="10" tileheight="10"/>'


def packed(ids, compression=""):
    data = struct.pack(f"<{len(ids)}I", *ids)
    compress = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress}.get(
        compression, compression
    )
    return base64.b64encode(compress(data)).decode()


def layer(name, ids=ROOM, more=""):
    return (
        f'<layer name="{name}" {more}><data encoding="csv">{",".join(map(str, ids))}</data></layer>'
    )


def objects(name, *items):
    return "\n".join([f'<objectgroup name="{name}">', *items, "</objectgroup>"])


def tmx(*parts, tileset=TILESET, **changed):
    """The map's element is on line 2, its tileset on line 3, and the parts start on line 4."""
    values = {
        "orientation": "orthogonal",
        "width": 4,
        "height": 3,
        "tilewidth": 10,
        "tileheight": 10,
    }
    attributes = " ".join(f'{key}="{value}"' for key, value in (values | changed).items())
    head = ['<?xml version="1.0" encoding="UTF-8"?>', f"<map {attributes}>", tileset]
    return "\n".join([*head, *parts, "</map>", ""])


def tmj(*layers, **changed):
    values = {"type": "map", "orientation": "orthogonal", "width": 4, "height": 3}
    values |= {"tilewidth": 10, "tileheight": 10, "tilesets": [{"firstgid": 1}], "layers": layers}
    return json.dumps(values | changed, indent=1)


def drawn(level, tile=10):
    """A level as the rows of a plan."""
    columns, rows = (round(side / tile) for side in level.size)
    return [
        "".join(".#"[level.is_solid(((x + 0.5) * tile, (y + 0.5) * tile))] for x in range(columns))
        for y in range(rows)
    ]
