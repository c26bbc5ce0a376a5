"""Making a GIF of a simulation that someone else steps."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bt_ai.capture.simulations import frame_of, scene_of
from bt_ai.outputs import GIF, writing
from bt_ai.render.animation import Animation
from bt_ai.simulation.run import Run


@contextmanager
def animating(run: Run, path: Path) -> Iterator[None]:
    """Writes the steps made meanwhile."""
    scene = scene_of(run)
    animation = Animation(frame_of(run, scene))

    def keep(run: Run) -> None:
        if animation.is_due(run.world.tick) or run.world.over:
            animation.add(frame_of(run, scene))

    with writing(path, GIF) as file:  # opened first, so that a bad path is told before the run
        run.watchers.append(keep)
        try:
            yield
        finally:
            run.watchers.remove(keep)
        animation.write(file)
