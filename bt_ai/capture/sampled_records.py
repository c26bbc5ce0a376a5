"""The records of one tick of a game, kept as cheaply as can be until they are looked at.

Most ticks that a flight recorder keeps are never read. So the values are copied by one call of the
C pickler, which is several times quicker than Python code. Those bytes never leave this process,
and hold only plain data: any other object is replaced by its text.
"""

from __future__ import annotations

import enum
import functools
import io
import itertools
import pickle
from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bt_ai.batches import Array
from bt_ai.capture.tree_adapter import Sample
from bt_ai.declarations.types import EntityRef
from bt_ai.declarations.vector import Vector
from bt_ai.frames.agent_records import AgentRecordBatch, BatchedRecords, FlatSeen
from bt_ai.frames.frame import SceneInfo
from bt_ai.frames.stored_values import frozen, thawed
from bt_ai.plain import Shown, for_display
from bt_ai.runtime.pen import MOST_MARKS
from bt_ai.runtime.trace import TraceTable

_flat = itertools.chain.from_iterable
_SPARE_BYTES, _BYTES_EACH = 100_000, 8_000
_SLOW_FRAMES = 120
_TEXT_CHARACTERS = 80


class _TooLargeError(Exception):
    """The values of one tick take more bytes than they may."""


class _BoundedBytes(io.BytesIO):
    """A buffer that stops the pickler before a huge value can hold up the game."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._most:
            raise _TooLargeError
        return super().write(data)


class _PlainPickler(pickle.Pickler):
    """Copies builtin containers, numbers and text. Of anything else it keeps what frames do."""

    def reducer_override(self, value: Any) -> Any:
        kind: type = type(value)
        if kind is Vector:
            return tuple, ([*value],)
        if value is thawed or value is Shown or value is tuple:
            return NotImplemented
        if (has_text := _has_own_text(kind)) is None:
            return thawed, (for_display(value),)
        try:
            text = repr(value) if has_text else f"<{kind.__name__}>"
        except Exception:  # a user's own __repr__ raised
            text = "..."
        is_short = len(text) <= _TEXT_CHARACTERS
        return Shown, (text if is_short else f"{text[: _TEXT_CHARACTERS - 3]}...",)


@functools.lru_cache(256)
def _has_own_text(kind: type) -> bool | None:
    """None for a type of which `for_display` keeps more than its `repr`."""
    known = (int, float, str, list, tuple, set, dict, EntityRef, Shown, enum.Enum)
    if issubclass(kind, known) or kind.__module__ == "numpy":
        return None
    return any("__repr__" in vars(base) for base in kind.__mro__[:-1])


class ValueCopier:
    """Copies what agents saw and remember. After meeting a huge value it is careful for a while."""

    def __init__(self) -> None:
        self._slow_frames = 0

    def copy(self, noted: list[Any], values: list[Any], agents: int) -> bytes:
        """`noted` are the values of their traces' `seen`, and `values` those of blackboards."""
        self._slow_frames = max(0, self._slow_frames - 1)
        if not self._slow_frames:
            try:
                return _pickled((noted, values), _SPARE_BYTES + _BYTES_EACH * agents)
            except (_TooLargeError, RecursionError):
                self._slow_frames = _SLOW_FRAMES
        return _pickled(([*map(_frozen_noted, noted)], [*map(_frozen_noted, values)]), 2**62)


def _frozen_noted(value: Any) -> Any:
    """A tuple is taken part by part, so that one huge part does not hide the others."""
    is_short = type(value) is tuple and len(value) <= MOST_MARKS
    return tuple(map(frozen, value)) if is_short else frozen(value)


def _pickled(values: object, most: int) -> bytes:
    file = _BoundedBytes(most)
    _PlainPickler(file, 4).dump(values)
    return file.getvalue()


class _SampleBatch:
    """The samples of agents with one tree and the same keys, flattened into a few objects."""

    def __init__(self, ids: Sequence[int], samples: Sequence[Sample], copier: ValueCopier) -> None:
        self.ids = ids
        self._ticks, paths, seen, boards = zip(*samples, strict=True)
        self._steps = tuple([path.steps for path in paths])
        self._keys = tuple(boards[0])
        self._counts, self._slots = array("i", [*map(len, seen)]), array("i", [*_flat(seen)])
        noted, values = [*_flat(map(dict.values, seen))], [*_flat(map(dict.values, boards))]
        self._values = copier.copy(noted, values, len(ids))
        self.weight = 500 + len(self._values) + 4 * len(self._slots) + 28 * len(ids)

    def unpacked(self) -> AgentRecordBatch:
        noted, flat = pickle.loads(self._values)
        steps, width = self._steps, len(self._keys)
        joined = np.frombuffer(b"".join(steps), np.intc)
        lengths = np.fromiter(map(len, steps), np.int64, len(steps)) // joined.itemsize
        seen = FlatSeen(np.asarray(self._counts), np.asarray(self._slots), noted)
        traces = TraceTable(np.array(self._ticks), lengths, joined >> 2, joined & 3, seen)
        values = {str(key): flat[place::width] for place, key in enumerate(self._keys)}
        return AgentRecordBatch(list(self.ids), traces, values, ())


class SampledRecords(BatchedRecords):
    """Records that are made into batches only when one is read, or the frame is encoded."""

    def __init__(self, scene: SceneInfo, columns: Mapping[str, Array], copier: ValueCopier) -> None:
        super().__init__(scene, columns, None)
        self._copier = copier
        self._samples: list[_SampleBatch] = []

    def add(self, ids: Sequence[int], samples: Sequence[Sample]) -> None:
        """Some agents that have one tree, by rising id. Only while the frame is being made."""
        boards = [sample[3] for sample in samples]
        if not boards:
            return
        if len(set(map(len, boards))) == 1 and [*_flat(boards)] == [*boards[0]] * len(boards):
            self._samples.append(_SampleBatch(ids, samples, self._copier))
            return
        alike: dict[tuple[str, ...], list[int]] = {}
        for place, board in enumerate(boards):
            alike.setdefault(tuple(board), []).append(place)
        for places in alike.values():
            own = [ids[n] for n in places], [samples[n] for n in places]
            self._samples.append(_SampleBatch(*own, self._copier))

    def __len__(self) -> int:
        return sum(len(batch.ids) for batch in self._samples)

    @property
    def weight(self) -> int:
        return sum(batch.weight for batch in self._samples)

    def make_batches(self) -> list[AgentRecordBatch]:
        return [batch.unpacked() for batch in self._samples]
