"""Frames as bytes, and back. History, recordings and the link all use this one encoding."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, overload

import numpy as np

from bt_ai import limits
from bt_ai.batches import Array
from bt_ai.events import Event
from bt_ai.frames.agent_records import BatchedRecords
from bt_ai.frames.frame import DRAWN_COLUMNS, Failure, Frame, SceneInfo, SentMessage
from bt_ai.frames.packed_columns import joined_columns, rows_in
from bt_ai.frames.packing import VERSION, narrowed, pack, reading, starts, unpack, whole
from bt_ai.frames.scene_codec import decode_scene, encode_scene, named_values, read_named_values
from bt_ai.frames.stored_records import Entries, StoredRecords, pack_records
from bt_ai.frames.stored_values import thawed
from bt_ai.plain import for_display

__all__ = ["Frames", "decode_frames", "decode_scene", "encode_frames", "encode_scene"]

MOST_FRAMES = 4096
_EXACT_UP_TO = 2_000
"""With more entities than this, positions and headings are stored in single precision."""
_DENSE_FROM = 100
_MOST_ROWS = 8 * limits.ENTITIES
_SHAPES = {"velocity": (2,), "steer": (2,), "steer_weight": ()}


def encode_frames(frames: Sequence[Frame], version: int = VERSION) -> bytes:
    """They have one scene, and rising ticks."""
    counts = [rows_in(frame.columns) for frame in frames]
    columns, most = joined_columns([frame.columns for frame in frames]), max(counts)
    period = most if most == min(counts) else 0
    grids = {overlay.source for overlay in frames[0].scene.overlays if overlay.type == "field"}
    keys = dict.fromkeys(key for frame in frames for key in frame.state)
    return pack(
        {
            "ticks": narrowed([frame.tick for frame in frames]),
            "times": np.array([frame.time for frame in frames], float),
            "counts": narrowed(counts),
            "columns": [
                [name, *_pack_column(name, columns[name], period, most)] for name in columns
            ],
            "details": pack_records(frames, version),
            "params": _changes(
                [frame.params for frame in frames],
                lambda params: [[name, named_values(each)] for name, each in params.items()],
            ),
            "shared": _changes([frame.shared for frame in frames], named_values),
            "metrics": _changes([frame.metrics for frame in frames], named_values),
            "close_up": [[n, list(f.close_up.items())] for n, f in enumerate(frames) if f.close_up],
            "names": _changes([f.names for f in frames], lambda names: list(names.items())),
            "walls": _changes([frame.walls for frame in frames], np.asarray),
            "state": [
                [
                    key,
                    _changes([f.state.get(key) for f in frames], _grid if key in grids else _as_is),
                ]
                for key in keys
            ],
            "events": [
                [place, event.name, event.entity, named_values(event.data)]
                for place, frame in enumerate(frames)
                for event in frame.events
            ],
            "messages": [
                [place, *message[1:4], for_display(message.value), message.delay]
                for place, frame in enumerate(frames)
                for message in frame.messages
            ],
            "notes": [
                [place, list(frame.edits), frame.failure, frame.over]
                for place, frame in enumerate(frames)
                if frame.edits or frame.failure or frame.over
            ],
        },
        is_dense=most > _DENSE_FROM,
    )


def _as_is(array: Array | None) -> Array | None:
    return array


def _grid(array: Array | None) -> Array | None:
    """A field is only ever shown as shades of a colour."""
    return None if array is None else array.clip(-6e4, 6e4).astype(np.float16)


def _changes(values: list[Any], plain: Callable[[Any], Any]) -> list[Any]:
    """[place, value] wherever it is another object than in the frame before."""
    return [
        [n, plain(value)] for n, value in enumerate(values) if not n or value is not values[n - 1]
    ]


def _pack_column(name: str, column: Array, period: int, most: int) -> tuple[str, Array]:
    """`period` is the number of rows in each frame, or 0 if they differ; `most` is the largest."""
    form = "each"
    if _repeats(column, period):
        column, form = column[:period], "once"
    if _repeats(column, 1):
        column, form = column[:1], "all"
    if column.dtype.kind == "i":
        return form, narrowed(column)
    is_exact = name in ("position", "heading", "radius") and most <= _EXACT_UP_TO
    if column.dtype.kind == "f" and not is_exact and form != "all":
        with np.errstate(over="ignore"):
            return form, column.astype(np.float32)
    return form, column


def _repeats(column: Array, rows: int) -> bool:
    """Whether it is its first rows over and over. Bytes are compared, so that NaN equals NaN."""
    if not 0 < rows < len(column) or (unit := column[:rows].tobytes()) != column[-rows:].tobytes():
        return False
    return column.tobytes() == unit * (len(column) // rows)


def decode_frames(data: bytes, scene: SceneInfo) -> Frames:
    """Raises FormatError. The frames that it gives are then safe to use."""
    with reading("a run of ticks"):
        return Frames(unpack(data), scene)


class Frames(Sequence[Frame]):
    """Decoded frames, each made when first asked for. The attributes are for reading in bulk."""

    def __init__(self, data: dict[str, Any], scene: SceneInfo) -> None:
        self.scene, self.ticks = scene, whole(data["ticks"])
        count = len(self.ticks)
        if not 0 < count <= MOST_FRAMES or (np.diff(self.ticks) <= 0).any():
            raise ValueError("its ticks are out of order, or too many")
        self._times = [float(time) for time in data["times"].reshape(count)]
        self._counts = whole(data["counts"], count, high=limits.ENTITIES)
        self._starts = starts(self._counts)
        if self._starts[-1] > _MOST_ROWS or not all(map(math.isfinite, self._times)):
            raise ValueError("it has too many entities, or no proper times")
        self._columns = {str(name): (form, array) for name, form, array in data["columns"]}
        self._check_columns()
        self.entries = Entries(data["details"], count)
        self.archetypes = self._check_entries()
        """For each entry."""
        self._params = self._spread(
            data["params"], lambda each: {str(k): read_named_values(v) for k, v in each}
        )
        self._shared = self._spread(data["shared"], read_named_values)
        self._metrics = self._spread(data["metrics"], read_named_values)
        self._close_ups = {int(n): self._read_close_up(pairs) for n, pairs in data["close_up"]}
        self._names = self._spread(
            data.get("names", [[0, []]]), lambda pairs: {int(id): str(name) for id, name in pairs}
        )
        self._walls = self._spread(data["walls"], lambda walls: walls.astype(float).reshape(-1, 4))
        self._state = {str(k): self._spread(v, _read_state) for k, v in data["state"]}
        ticks = self.ticks.tolist()
        self.events: dict[int, list[Event]] = {}
        for place, name, entity, values in data["events"]:
            event = Event(
                ticks[place], str(name), int(entity) if entity else None, read_named_values(values)
            )
            self.events.setdefault(event.tick, []).append(event)
        self.messages: dict[int, list[SentMessage]] = {}
        for place, name, sender, receiver, value, delay in data.get("messages", ()):
            message = SentMessage(
                ticks[place], str(name), int(sender), int(receiver), thawed(value), int(delay)
            )
            self.messages.setdefault(message.tick, []).append(message)
        self.notes = {
            ticks[place]: (tuple(map(str, edits)), _read_failure(failure), bool(over))
            for place, edits, failure, over in data["notes"]
        }
        self._made: dict[int, Frame] = {}

    def __len__(self) -> int:
        return len(self.ticks)

    @overload
    def __getitem__(self, place: int) -> Frame: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Frame]: ...
    def __getitem__(self, place: int | slice) -> Frame | Sequence[Frame]:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        place = range(len(self))[place]
        if place not in self._made:
            self._made[place] = self._frame(place)
        return self._made[place]

    def has(self, column: str) -> bool:
        return column in self._columns

    def track(self, id: int, name: str) -> tuple[Array, Array]:
        """The places of the frames that hold an entity, and its value of a column in each."""
        rows = (self._ids == id).nonzero()[0]
        form, array = self._columns[name]
        values = array[rows if form == "each" else rows % max(len(array), 1)]
        return self._starts.searchsorted(rows, "right") - 1, values

    def _whole_column(self, name: str) -> Array:
        form, array = self._columns[name]
        if form == "all":
            return np.broadcast_to(array, (self._starts[-1], *array.shape[1:]))
        return np.concatenate([array] * len(self)) if form == "once" else array

    def _frame(self, place: int) -> Frame:
        first, end = self._starts[place : place + 2].tolist()
        columns = {}
        for name, (form, array) in self._columns.items():
            if form == "all":
                array = array.repeat(end - first, axis=0)
            elif form == "each":
                array = array[first:end]
            columns[name] = array.astype({"f": float, "b": bool}.get(array.dtype.kind, np.int64))
        tick = self.ticks.item(place)
        edits, failure, over = self.notes.get(tick, ((), None, False))
        return Frame(
            self.scene,
            tick,
            self._times[place],
            columns,
            StoredRecords(self.scene, columns, self.entries, place),
            self._params[place],
            self._shared[place],
            self.events.get(tick, ()),
            self._walls[place],
            {key: each[place] for key, each in self._state.items() if each[place] is not None},
            edits,
            failure,
            over,
            self._metrics[place],
            self._close_ups.get(place, {}),
            self._names[place],
            self.messages.get(tick, ()),
        )

    def _spread(self, changes: list[Any], read: Callable[[Any], Any]) -> list[Any]:
        given = {int(place): read(value) for place, value in changes}
        values = [given[0]] * len(self)
        for place in range(1, len(self)) if len(given) > 1 else ():
            values[place] = given.get(place, values[place - 1])
        return values

    def _read_close_up(self, pairs: list[Any]) -> dict[str, Array]:
        columns = {str(name): array for name, array in pairs}
        for name, array in columns.items():
            _check_shape(name, array, len(whole(columns["id"])))
        return columns

    def _check_columns(self) -> None:
        lengths = {"all": 1, "each": self._starts[-1]}
        if len(set(self._counts.tolist())) == 1:
            lengths["once"] = self._counts[0]
        for name, (form, array) in self._columns.items():
            _check_shape(name, array, lengths[form])
        for name, default in DRAWN_COLUMNS.items():
            array, like = self._columns[name][1], np.asarray(default)
            if (array.dtype.kind, array.shape[1:]) != (like.dtype.kind, like.shape):
                raise ValueError(f"the column '{name}' has the wrong type")
        whole(self._columns["breed"][1], high=len(self.scene.archetypes) - 1)
        ids = self._ids = self._whole_column("id")
        whole(self._columns["id"][1], low=1)
        is_first = np.zeros(len(ids) + 1, bool)
        is_first[self._starts] = True
        if not (is_first[1:-1] | (ids[1:] > ids[:-1])).all():
            raise ValueError("its ids are not in order")

    def _check_entries(self) -> Array:
        """Each must be of an entity that is there, and name only nodes of its tree."""
        entries, ids = self.entries, self._ids
        rows = np.zeros(len(entries.ids), np.int64)
        if self._columns["id"][0] == "once":
            rows = ids[: self._counts[0]].searchsorted(entries.ids)
        else:
            spans = zip(
                pairwise(self._starts.tolist()),
                pairwise(entries.frame_starts.tolist()),
                strict=True,
            )
            for (first, end), (start, stop) in spans:
                if start < stop:
                    rows[start:stop] = ids[first:end].searchsorted(entries.ids[start:stop])
        rows += self._starts[entries.frames]
        is_there = (ids[rows] == entries.ids) & (rows < self._starts[entries.frames + 1])
        archetypes: Array = self._whole_column("breed")[rows]
        sizes = np.array([len(archetype.nodes) for archetype in self.scene.archetypes], np.int64)[
            archetypes
        ]
        if not is_there.all() or (entries.steps // 4 >= sizes.repeat(entries.lengths)).any():
            raise ValueError("a trace does not fit its tree")
        return archetypes


def _check_shape(name: str, array: Array, rows: int) -> None:
    each = _SHAPES.get(name, (2,) if array.ndim > 1 else ())
    if array.shape != (rows, *each):
        raise ValueError(f"the column '{name}' has the wrong shape")


def _read_state(array: Array | None) -> Array | None:
    return None if array is None else array.astype(np.float32 if array.itemsize < 8 else float)


def _read_failure(plain: Any) -> Failure | None:
    if plain is None:
        return None
    message, agent, node, traceback = plain
    return Failure(str(message), int(agent), int(node), str(traceback))


def weight_of(frame: Frame) -> int:
    """Roughly the bytes that a frame takes before it is encoded."""
    state = sum([array.nbytes for array in frame.state.values()]) if frame.state else 0
    records = frame.records
    held = records.weight if isinstance(records, BatchedRecords) else 1000 * len(records)
    columns = 9 * len(frame.columns) * rows_in(frame.columns)
    return 2500 + columns + held + state + 300 * (len(frame.events) + len(frame.messages))
