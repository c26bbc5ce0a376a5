"""The frames of a run: the newest as they came, the rest encoded in chunks of a few seconds."""

from __future__ import annotations

import bisect
import dataclasses
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from bt_ai.frames.codec import Frames, decode_frames, encode_frames, weight_of
from bt_ai.frames.frame import Frame, SceneInfo, SentMessage
from bt_ai.frames.packing import FormatError

_CHUNK_FRAMES = 120
_CHUNK_WEIGHT = 4_000_000
_FEW_FRAMES = 8
"""Fewer than this may weigh twice as much, to share a chunk's fixed cost in a crowd."""
_CHUNK_SECONDS = 0.5
_CHUNK_OVERHEAD = 500
_DECODED_CHUNKS = 3


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some frames of one scene with rising ticks, encoded together."""

    first: int
    last: int
    """After a cut its data may go on beyond this tick, and the rest counts for nothing."""
    scene: SceneInfo
    size: int
    """Bytes of memory."""
    read: Callable[[], bytes]


class Sink(Protocol):
    """Where a History also writes its chunks, such as a file."""

    def write(self, chunk: Chunk) -> None: ...

    def cut(self, tick: int) -> None: ...


HistoryState = tuple[tuple[Chunk, ...], tuple[Frame, ...]]


class History:
    """Frames by tick, of which the oldest can be forgotten and the newest replaced."""

    def __init__(self, chunks: list[Chunk] | None = None) -> None:
        self.chunks = chunks or []
        self.open: list[Frame] = []
        self.sink: Sink | None = None
        """Is told of each chunk, and each cut."""
        self._sealed_bytes = sum(chunk.size for chunk in self.chunks)
        self._open_bytes = 0
        self._opened_at = 0.0
        self._decoded: dict[Chunk, Frames] = {}

    def __bool__(self) -> bool:
        return bool(self.chunks or self.open)

    @property
    def first(self) -> int:
        return self.chunks[0].first if self.chunks else self.open[0].tick

    @property
    def last(self) -> int:
        return self.open[-1].tick if self.open else self.chunks[-1].last

    @property
    def size(self) -> int:
        return self._sealed_bytes + self._open_bytes

    def add(self, frame: Frame) -> None:
        """A tick that is not after the last one takes the place of all from there on."""
        if (self.open or self.chunks) and frame.tick <= self.last:
            self.cut(frame.tick - 1)
        if self.open and self.open[-1].scene is not frame.scene:
            self.seal()
        if not self.open:
            self._opened_at = time.monotonic()
        self.open.append(frame)
        self._open_bytes += weight_of(frame)
        heaviest = _CHUNK_WEIGHT * (2 if len(self.open) < _FEW_FRAMES else 1)
        if len(self.open) >= _CHUNK_FRAMES or self._open_bytes >= heaviest:
            self.seal()
        elif self.sink is not None:
            self.flush()

    def flush(self) -> None:
        """Call it now and then, so that the sink is never far behind."""
        if self.sink is not None and time.monotonic() - self._opened_at >= _CHUNK_SECONDS:
            self.seal()

    def seal(self) -> None:
        frames, self.open, self._open_bytes = self.open, [], 0
        if frames:
            data = encode_frames(frames)
            size = len(data) + _CHUNK_OVERHEAD
            self.chunks.append(
                Chunk(frames[0].tick, frames[-1].tick, frames[0].scene, size, lambda: data)
            )
            self._sealed_bytes += size
            if self.sink is not None:
                self.sink.write(self.chunks[-1])

    def cut(self, tick: int) -> None:
        """Forget all after this tick."""
        self.open = [frame for frame in self.open if frame.tick <= tick]
        self._open_bytes = sum(map(weight_of, self.open))
        while self.chunks and self.chunks[-1].first > tick:
            self._drop(-1)
        if self.chunks and self.chunks[-1].last > tick:
            whole, last = self.chunks[-1], self.frame(tick).tick
            self.chunks[-1] = dataclasses.replace(whole, last=last)
            self._decoded[self.chunks[-1]] = self._decoded.pop(whole)
        if self.sink is not None:
            self.sink.cut(tick)

    def state(self) -> HistoryState:
        return tuple(self.chunks), tuple(self.open)

    def restore(self, state: HistoryState) -> None:
        chunks, frames = state
        if self.sink is not None:
            kept = set(self.chunks)
            new = [chunk for chunk in chunks if chunk not in kept]
            self.sink.cut(new[0].first - 1 if new else chunks[-1].last if chunks else -1)
            for chunk in chunks[chunks.index(new[0]) :] if new else ():
                self.sink.write(chunk)
        self.chunks, self.open, self._decoded = list(chunks), list(frames), {}
        self._sealed_bytes = sum(chunk.size for chunk in chunks)
        self._open_bytes = sum(map(weight_of, frames))

    def shrink(self, size: float) -> None:
        """Forget the oldest chunks until it fits, but never the latest tick."""
        while len(self.chunks) > (not self.open) and self.size > size:
            self._drop(0)

    def _drop(self, place: int) -> None:
        chunk = self.chunks.pop(place)
        self._sealed_bytes -= chunk.size
        self._decoded.pop(chunk, None)

    def decoded(self, chunk: Chunk) -> Frames:
        frames = self._decoded.pop(chunk, None) or decode_chunk(chunk)
        self._decoded[chunk] = frames
        if len(self._decoded) > _DECODED_CHUNKS:
            del self._decoded[next(iter(self._decoded))]
        return frames

    def frame(self, tick: int) -> Frame:
        """The latest at or before a tick; or the first, if there is none."""
        tick = max(tick, self.first)
        if self.open and tick >= self.open[0].tick:
            return self.open[bisect.bisect_right(self.open, tick, key=lambda f: f.tick) - 1]
        chunk = self.chunks[bisect.bisect_right(self.chunks, tick, key=lambda r: r.first) - 1]
        frames = self.decoded(chunk)
        return frames[max(0, int(frames.ticks.searchsorted(min(tick, chunk.last), "right")) - 1)]

    def after(self, tick: int) -> Frame | None:
        return next(self.frames(tick + 1), None)

    def messages(self, first: int, last: int) -> list[SentMessage]:
        """Those sent in these ticks. In a crowd, whose chunks are short, only in the latest."""
        found: list[SentMessage] = []
        for chunk in self.between(first, last)[-2:]:
            for tick, messages in self.decoded(chunk).messages.items():
                found += messages if first <= tick <= min(last, chunk.last) else ()
        return found + [m for f in self.open if first <= f.tick <= last for m in f.messages]

    def between(self, first: int, last: int) -> list[Chunk]:
        start = bisect.bisect_left(self.chunks, first, key=lambda chunk: chunk.last)
        return self.chunks[start : bisect.bisect_right(self.chunks, last, key=lambda r: r.first)]

    def frames(self, first: int = 0, last: int = 2**62, every: int = 1) -> Iterator[Frame]:
        for chunk in self.between(first, last):
            frames = self.decoded(chunk)
            ends = frames.ticks.searchsorted([first, min(last, chunk.last) + 1]).tolist()
            yield from (frames[p] for p in range(*ends) if frames.ticks[p] % every == 0)
        yield from (f for f in self.open if first <= f.tick <= last and f.tick % every == 0)


def decode_chunk(chunk: Chunk) -> Frames:
    frames = decode_frames(chunk.read(), chunk.scene)
    if frames.ticks[0] != chunk.first or frames.ticks[-1] < chunk.last:
        raise FormatError(f"ticks {chunk.first} to {chunk.last} are not where they should be")
    return frames
