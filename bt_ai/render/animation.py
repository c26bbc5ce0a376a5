"""Frames as an animated GIF."""

from __future__ import annotations

import itertools
from typing import BinaryIO

from bt_ai.frames.frame import Frame
from bt_ai.render.pictures import picture

_PICTURES_A_SECOND = 15
_MOST_PICTURES = 400
_SIDE = 640
_SHORTEST, _LONGEST = 0.02, 1.0
"""Seconds for one picture. Browsers slow down anything shorter."""


class Animation:
    """The frames chosen for a GIF. A long run is speeded up rather than cut short."""

    def __init__(self, first: Frame) -> None:
        self._frames = [first]
        self._every = max(1, round(first.scene.rate / _PICTURES_A_SECOND))
        self._seconds = min(max(_SHORTEST, self._every / first.scene.rate), _LONGEST)

    def is_due(self, tick: int) -> bool:
        return tick - self._frames[-1].tick >= self._every

    def add(self, frame: Frame) -> None:
        self._frames.append(frame)
        if len(self._frames) > _MOST_PICTURES:
            self._frames, self._every = self._frames[::2], self._every * 2

    def write(self, file: BinaryIO) -> None:
        scene = self._frames[0].scene
        first, *rest = (picture(scene, each, _SIDE).quantize(64, method=2) for each in self._frames)
        # A GIF counts whole hundredths of a second. Rounding the running total keeps it in time.
        ends = [round(100 * self._seconds * count) for count in range(len(self._frames) + 1)]
        durations = [10 * (end - start) for start, end in itertools.pairwise(ends)]
        duration = durations if rest else durations[0]
        first.save(file, "GIF", save_all=True, append_images=rest, duration=duration, loop=0)
