"""The debugger's own Python as a share of a frame. Needs a display; `xvfb-run` will do.

    python benchmarks/debugger.py [AGENTS] [ENGINE]

A frame is one tick of boids, playing, with every pane drawn. "Own" is all but the simulation's
step and Dear PyGui's rendering: the panes, the input, and the session's history.
Times are processor times.
"""

from __future__ import annotations

import math
import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any
from unittest import mock

import dearpygui.dearpygui as dpg

from bt_ai.debugger import probe
from bt_ai.debugger.state import DebuggerState
from bt_ai.debugger.window import Window
from bt_ai.session.commands import Play, Step
from bt_ai.session.opening import open_session
from bt_ai.session.projects import Opener
from bt_ai.simulation.run import Run

SECONDS = 6
AREA_EACH = 785  # which gives a boid about ten neighbours


def main(agents: int, engine: str) -> None:
    if obstacle := probe.obstacle():
        raise SystemExit(f"No window can open: {obstacle}")
    side = max(math.sqrt(agents * AREA_EACH / 1.25), 800)
    settings = {"boid.count": agents - 1, "world.size": [side * 1.25, side]}
    state = DebuggerState(open_session("boids", engine=engine, set=settings))
    state.keep_someone_selected()
    state.send(Step(400 if agents <= 1000 else 2))  # a full timeline
    state.session.run_until_idle()
    window = Window(state, Opener(), (1920, 1080), 1)
    window.run_until_idle()
    state.send(Play())
    for _ in range(5):
        window.frame()
    spent: Counter[str] = Counter()
    calls: Counter[str] = Counter()

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def measure(*arguments: Any) -> Any:
            started = time.process_time()
            result = function(*arguments)
            spent[name] += time.process_time() - started
            calls[name] += 1
            return result

        return measure

    update = state.session.update
    with (
        mock.patch.object(Run, "step", timed("step", Run.step)),
        mock.patch.object(
            dpg, "render_dearpygui_frame", timed("render", dpg.render_dearpygui_frame)
        ),
        mock.patch.object(state.session, "update", timed("session", lambda _: update(0))),
    ):
        frame = timed("frame", window.frame)
        while spent["frame"] < SECONDS:
            frame()
    state.session.close()
    window.close()
    parts = {
        "simulation": spent["step"],
        "rendering": spent["render"],
        "own: session": spent["session"] - spent["step"],
        "own: window": spent["frame"] - spent["session"] - spent["render"],
    }
    print(
        f"{agents:,} agents on {engine}, 1920x1080: {calls['frame']} frames, {calls['step']} ticks"
    )
    for name, seconds in parts.items():
        print(f"{name:14}{seconds / calls['frame'] * 1000:8.2f} ms{seconds / spent['frame']:8.1%}")
    own = parts["own: session"] + parts["own: window"]
    print(f"own Python: {own / spent['frame']:.1%} of this frame (target with 300: under 33%)")
    print(f"            {own / (own + spent['step']):.1%} if rendering cost nothing")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300, sys.argv[2] if sys.argv[2:] else "py_trees")
