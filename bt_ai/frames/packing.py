"""Plain data and arrays as bytes, and back again without trusting the bytes.

The layout is two little-endian 32-bit lengths, then zlib of the JSON, zlib of the small arrays,
and the large arrays as they are. In the JSON an array is {"$at": [part, offset, dtype, shape]}.
"""

from __future__ import annotations

import json
import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bt_ai.batches import Array
from bt_ai.errors import Error

VERSION = 2
"""Of frames and scenes, and so of recordings and of the link. Version 1 is read as it is."""
MOST_BYTES = 256_000_000
"""Of any one part, once expanded."""
_SQUEEZED_UP_TO = 128_000
"""The bytes of the largest array that is compressed. It holds a chunk of a small game's places."""
_DENSE_SQUEEZED_UP_TO, _DENSE_FLOATS_SQUEEZED_UP_TO = 64_000, 1_000
_LENGTHS = struct.Struct("<II")
_DTYPES = ("|b1", "|u1", "|i1", "<i2", "<i4", "<i8", "<f2", "<f4", "<f8")
_NAMES = {np.dtype(name): name for name in _DTYPES}
MALFORMED = (
    ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError,
    struct.error, zlib.error,
)  # fmt: skip
"""What a decoder raises when its data is not as it expects."""


class FormatError(Error, ValueError):
    """Stored or received data is not what it should be."""


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Whatever malformed data makes a decoder trip over becomes a FormatError."""
    try:
        yield
    except FormatError:
        raise
    except MALFORMED as error:
        raise FormatError(f"{what} is damaged ({type(error).__name__}: {error})"[:300]) from None


def pack(data: Any, *, is_dense: bool = False) -> bytes:
    """Dense data is of many entities and few ticks, so that its floats would hardly compress."""
    parts: tuple[list[bytes], list[bytes]] = ([], [])
    sizes = [0, 0]

    def place(array: Any) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        if array.dtype not in _NAMES:
            array = array.astype("<f8" if array.dtype.kind == "f" else "<i8")
        dense = _DENSE_FLOATS_SQUEEZED_UP_TO if array.dtype.kind == "f" else _DENSE_SQUEEZED_UP_TO
        part = int(array.nbytes > (dense if is_dense else _SQUEEZED_UP_TO))
        reference = {"$at": [part, sizes[part], _NAMES[array.dtype], array.shape]}
        parts[part].extend((array.tobytes(), bytes(-array.nbytes % 8)))
        sizes[part] += array.nbytes + -array.nbytes % 8
        return reference

    text = json.dumps(data, default=place, separators=(",", ":"), check_circular=False)
    if max(len(text), *sizes) > MOST_BYTES:
        raise FormatError(f"one tick takes more than {MOST_BYTES:,} bytes")
    head, small = zlib.compress(text.encode("ascii"), 1), zlib.compress(b"".join(parts[0]), 1)
    return b"".join([_LENGTHS.pack(len(head), len(small)), head, small, *parts[1]])


def unpack(data: bytes) -> Any:
    """Its arrays are read-only. Call it within `reading`."""
    head_length, small_length = _LENGTHS.unpack_from(data)
    view = memoryview(data)[_LENGTHS.size :]
    end = head_length + small_length
    parts = (_expand(view[head_length:end]), view[end:])

    def find(item: dict[str, Any]) -> Any:
        if len(item) != 1 or not isinstance(item.get("$at"), list):
            return item
        part, offset, dtype, shape = item["$at"]
        if dtype not in _DTYPES or min(shape, default=0) < 0:
            raise ValueError("an array has no proper type or shape")
        return np.frombuffer(parts[part], dtype, math.prod(shape), offset).reshape(shape)

    return json.loads(_expand(view[:head_length]), object_hook=find)


def _expand(data: memoryview) -> bytes:
    expander = zlib.decompressobj()
    expanded = expander.decompress(data, MOST_BYTES)
    if not expander.eof:
        raise ValueError("it is cut short, or too large")
    return expanded


def narrowed(numbers: Array | list[int]) -> Array:
    """Whole numbers in the smallest type that holds them."""
    if isinstance(numbers, list):
        try:
            small = bytes(numbers)  # far quicker than numpy's reading of a list
        except ValueError:
            numbers = np.fromiter(numbers, np.int64, len(numbers))
        else:
            found = np.frombuffer(small, np.int8 if small.isascii() else np.uint8)
            return found if small.isascii() else found.astype(np.int16)
    ends = (numbers.argmax(), numbers.argmin()) if numbers.size else ()
    largest = max([abs(numbers.item(place)) for place in ends], default=0)
    size = 1 if largest < 2**7 else 2 if largest < 2**15 else 4 if largest < 2**31 else 8
    return numbers.astype(f"i{size}", copy=False)


def whole(array: Array, count: int | None = None, low: int = 0, high: int = 2**53) -> Array:
    """A stored list of whole numbers, checked."""
    if array.dtype.kind not in "iu" or array.ndim != 1 or count not in (None, len(array)):
        raise ValueError("a list of numbers has the wrong type or length")
    if len(array) and not low <= array.item(array.argmin()) <= array.item(array.argmax()) <= high:
        raise ValueError("a number is out of range")
    return array.astype(np.int64)


def starts(counts: Array) -> Array:
    """Where each of some runs begins, and where the last ends."""
    found = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, out=found[1:])
    return found
