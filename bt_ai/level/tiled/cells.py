"""The tile ids of a Tiled layer, in any of its encodings."""

from __future__ import annotations

import base64
import importlib
import re
import sys
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bt_ai import limits
from bt_ai.language.diagnostics import Fault, Position
from bt_ai.level.layout import check_extent
from bt_ai.level.tiled.elements import SAVE_AGAIN, Element
from bt_ai.world.geometry import Array

ID_BITS = 0x0FFFFFFF
"""The four bits above these say how a tile is flipped or turned."""
_CSV = re.compile(r"(?:\s*+[0-9]{1,10}+\s*+(?:,|\Z))*+\s*+")
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


class Patch(NamedTuple):
    """A rectangle of tile ids, by row and column: a whole layer, or a chunk of an infinite one."""

    at: Position
    column: int
    row: int
    ids: Array


class CellReader:
    """Decodes the layers of one map, and bounds how much they may expand to."""

    def __init__(self) -> None:
        self._cells_left = limits.LEVEL_CELLS

    def patches(self, layer: Element, width: int, height: int) -> Iterator[Patch]:
        """A layer's tile ids. `width` and `height` are the map's, used if it states none."""
        is_chunked = "chunks" in layer.values
        for part in layer.children("chunks") if is_chunked else [layer]:
            columns, rows = part.whole("width", width), part.whole("height", height)
            check_extent(columns, rows, part.at)
            self._cells_left -= columns * rows
            if self._cells_left < 0:
                message = f"the layers have more than {limits.LEVEL_CELLS:,} tiles together"
                raise Fault(part.at, message, "Merge or remove some layers.")
            ids = _ids(layer, part, columns * rows)
            if len(ids) != columns * rows:
                found = "more" if len(ids) > columns * rows else f"{len(ids):,}"
                message = f"this layer should have {columns * rows:,} tiles, but has {found}"
                raise Fault(part.at, message, SAVE_AGAIN)
            column, row = (part.whole(key, 0, least=-np.inf) for key in "xy")
            yield Patch(part.at, column, row, ids.reshape(rows, columns) & ID_BITS)


def _ids(layer: Element, part: Element, count: int) -> Array:
    data, encoding = part.values.get("data"), layer.text("encoding", "csv")
    if isinstance(data, list):
        if not all(type(id) is int and 0 <= id < 2**32 for id in data):
            raise part.wrong("data", "a list of tile ids")
        return np.array(data, np.uint32)
    if not isinstance(data, str):
        raise part.wrong("data", "a list of tile ids")
    if encoding == "csv":
        data = data.strip().removesuffix(",")
        if not data.isascii() or not _CSV.fullmatch(data):
            raise part.wrong("data", "tile ids with commas between them")
        return np.fromstring(data, np.int64, sep=",").astype(np.uint32)
    if encoding != "base64":
        raise Fault(
            layer.at, f"the encoding '{encoding}' is not known", "Save it as CSV or Base64."
        )
    try:
        packed = base64.b64decode("".join(data.split()), validate=True)
    except ValueError:
        raise part.wrong("data", "sound Base64") from None
    words = _decompressed(packed, layer.text("compression"), 4 * count + 4, part.at)
    if len(words) % 4:
        raise part.wrong("data", "four bytes for each tile")
    return np.frombuffer(words, "<u4")


def _decompressed(packed: bytes, method: str, most: int, at: Position) -> bytes:
    """At most `most` bytes of the data, so that a small file cannot fill the memory."""
    if not method:
        return packed
    if method in ("zlib", "gzip"):
        stream, damaged = zlib.decompressobj(zlib.MAX_WBITS | 32), zlib.error  # either header
    elif method == "zstd":
        try:
            zstd = importlib.import_module(_ZSTD)
        except ImportError:
            fix = "In Tiled, set the map's Tile Layer Format to zlib."
            raise Fault(at, f"this Python lacks {_ZSTD}, to read Zstandard", fix) from None
        stream, damaged = zstd.ZstdDecompressor(), zstd.ZstdError
    else:
        raise Fault(at, f"the compression '{method}' is not known", "Use zlib, gzip or zstd.")
    try:
        words = stream.decompress(packed, most)
    except damaged:
        words = b""
    if len(words) < most and not stream.eof:
        raise Fault(at, f"this layer's {method} data is damaged", SAVE_AGAIN)
    return words
