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
from collections.abc import Mapping
from typing import Any

from bt_ai.batches import Array
from bt_ai.capture.tree_adapter import TickPath, TickSamples
from bt_ai.declarations.types import EntityRef
from bt_ai.declarations.vector import Vector
from bt_ai.frames.agent_records import AgentRecordBatch, BatchedRecords
from bt_ai.frames.frame import SceneInfo
from bt_ai.frames.stored_values import frozen, thawed
from bt_ai.plain import Shown, for_display
from bt_ai.runtime.pen import MOST_MARKS
from bt_ai.runtime.trace import STEP_BYTES, TraceTable, spread_out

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
    """Copies a tick's samples. After meeting a huge value it is careful for a while."""

    def __init__(self) -> None:
        self._slow_frames = 0
        self._ids: list[int] = []
        self._keys: list[str] = []
        """Those of the last tick, which the next one usually shares."""

    def records(
        self, scene: SceneInfo, columns: Mapping[str, Array], samples: TickSamples
    ) -> SampledRecords:
        self._ids = self._ids if samples.ids == self._ids else list(samples.ids)
        self._keys = self._keys if samples.keys == self._keys else list(samples.keys)
        copied = self._copied(samples)
        return SampledRecords(scene, columns, self._ids, self._keys, tuple(samples.paths), copied)

    def _copied(self, samples: TickSamples) -> bytes:
        numbers = (samples.ticks, samples.counts, samples.slots, samples.widths)
        noted, values = samples.noted, samples.values
        self._slow_frames = max(0, self._slow_frames - 1)
        if not self._slow_frames:
            try:
                most = _SPARE_BYTES + _BYTES_EACH * len(samples.ids)
                return _pickled((*numbers, noted, values), most)
            except (_TooLargeError, RecursionError):
                self._slow_frames = _SLOW_FRAMES
        noted, values = list(map(_frozen_noted, noted)), list(map(_frozen_noted, values))
        return _pickled((*numbers, noted, values), 2**62)


def _frozen_noted(value: Any) -> Any:
    """A tuple is taken part by part, so that one huge part does not hide the others."""
    is_short = type(value) is tuple and len(value) <= MOST_MARKS
    return tuple(map(frozen, value)) if is_short else frozen(value)


def _pickled(values: object, most: int) -> bytes:
    file = _BoundedBytes(most)
    _PlainPickler(file, 4).dump(values)
    return file.getvalue()


class SampledRecords(BatchedRecords):
    """Records that are made into batches only when one is read, or the frame is encoded."""

    def __init__(
        self,
        scene: SceneInfo,
        columns: Mapping[str, Array],
        ids: list[int],
        keys: list[str],
        paths: tuple[TickPath, ...],
        copied: bytes,
    ) -> None:
        super().__init__(scene, columns, None)
        self._ids, self._keys, self._paths, self._copied = ids, keys, paths, copied

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def weight(self) -> int:
        return len(self._copied) + 16 * len(self._ids)

    def make_batches(self) -> list[AgentRecordBatch]:
        """One for the agents of each archetype that have the same keys."""
        whole, ids, keys = TickSamples(), self._ids, self._keys
        whole.ids, whole.keys, whole.paths = ids, keys, list(self._paths)
        whole.ticks, whole.counts, whole.slots, whole.widths, whole.noted, whole.values = (
            pickle.loads(self._copied)
        )
        rows = self._columns["id"].searchsorted(ids)
        archetypes, widths = self._columns["breed"][rows].tolist(), whole.widths
        is_alike = len(set(archetypes)) == len(set(widths)) == 1
        if is_alike and ids == sorted(ids) and keys == keys[: widths[0]] * len(ids):
            return [_batch(whole)]
        starts = [0, *itertools.accumulate(widths)]
        alike: dict[tuple[object, ...], list[int]] = {}
        for place in rows.argsort().tolist():
            layout = (archetypes[place], *keys[starts[place] : starts[place + 1]])
            alike.setdefault(layout, []).append(place)
        return list(map(_batch, whole.parts(alike.values())))


def _batch(samples: TickSamples) -> AgentRecordBatch:
    steps, width = [path.steps for path in samples.paths], samples.widths[0]
    lengths = [len(each) // STEP_BYTES for each in steps]
    seen = (samples.counts, samples.slots, *spread_out(samples.noted))
    traces = TraceTable(samples.ticks, lengths, b"".join(steps), *seen)
    keys = enumerate(samples.keys[:width])
    values = {str(key): samples.values[place::width] for place, key in keys}
    return AgentRecordBatch(list(samples.ids), traces, values, ())
