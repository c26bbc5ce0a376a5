"""A run as an animated GIF."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bt_ai.capture.simulations import frame_of, scene_of
from bt_ai.outputs import GIF, writing
from bt_ai.render.pictures import picture
from bt_ai.simulation.run import Run

_PICTURES_A_SECOND = 15
_MOST_PICTURES = 400
_SIDE = 640


@contextmanager
def animating(run: Run, path: Path) -> Iterator[None]:
    """Writes the steps made meanwhile. A long run is speeded up rather than cut short."""
    scene = scene_of(run)
    frames = [frame_of(run, scene)]
    every = max(1, round(scene.rate / _PICTURES_A_SECOND))
    milliseconds = min(max(20, round(100 * every / scene.rate) * 10), 1000)

    def keep(run: Run) -> None:
        nonlocal every
        if run.world.tick - frames[-1].tick >= every or run.world.over:
            frames.append(frame_of(run, scene))
        if len(frames) > _MOST_PICTURES:
            frames[:], every = frames[::2], every * 2

    with writing(path, GIF) as file:  # opened first, so that a bad path is told before the run
        run.watchers.append(keep)
        try:
            yield
        finally:
            run.watchers.remove(keep)
        first, *rest = (picture(scene, frame, _SIDE).quantize(64, method=2) for frame in frames)
        first.save(file, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0)
