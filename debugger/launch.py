"""Opens the window on a session. `bt-ai debug` calls this through an entry point."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from bt_ai.errors import UsageError
from bt_ai.frames.frame import DETAILED_AGENTS
from bt_ai.session.commands import Play, Seek, Select, Step
from bt_ai.session.protocol import Session

from . import probe
from .state import DebuggerState

_SCREENSHOT_SECONDS = 5
"""How far a scenario is played for a screenshot, if no tick is named."""
_SILENCE_SECONDS = 30
_SIZE = (1280, 720)


def launch(
    session: Session,
    opener: Callable[[str], Session],
    *,
    target: str,
    settings: Mapping[str, Any],
    ticks: int | None,
    agent: int | None,
    screenshot: Path | None,
    size: tuple[int, int] | None,
    scale: float,
) -> str | None:
    """Shows the session until the window is closed, or returns why no window can open.

    It closes the session. `target` is what was opened, and empty for an attached program.
    `opener` opens another by name, for the picker.
    """
    window, state = None, DebuggerState(session, target, settings)
    is_attached = not target
    try:
        if obstacle := probe.obstacle():
            return obstacle
        from .window import Window

        if is_attached:
            _watch(state, ticks or int(screenshot is not None))
        elif ticks is not None or screenshot:
            rate = state.frame.scene.rate
            _go_to(state, round(_SCREENSHOT_SECONDS * rate) if ticks is None else ticks, agent)
        _select(state, agent)
        if not is_attached and ticks is None and not screenshot:
            state.send(Play())
        window = Window(state, opener, size or _SIZE, scale)
        if screenshot:
            window.run_until_idle()
            window.screenshot(screenshot)
        else:
            if size is None:
                window.maximise()
            window.run()
    finally:
        (window.state if window else state).session.close()
        if window:
            window.close()
    return None


def _go_to(state: DebuggerState, tick: int, agent: int | None) -> None:
    # In a crowd, record is kept only for those selected, so somebody is selected on the way.
    if agent:
        state.session.send(Select(agent))
    elif len(state.frame.agents()) > DETAILED_AGENTS:
        state.keep_someone_selected()
    state.send(Seek(tick))
    state.session.run_until_idle()
    state.refresh()
    if tick > state.status.tick:
        state.send(Step(tick - state.status.tick))
        state.session.run_until_idle()
        state.refresh()


def _select(state: DebuggerState, agent: int | None) -> None:
    if agent is None:
        state.keep_someone_selected()
    elif state.frame.row(agent) >= 0:
        state.select(agent)
    else:
        ids = ", ".join(map(str, state.frame.agents()[:12].tolist())) or "none"
        raise UsageError(f"there is no agent {agent} at tick {state.status.tick}. Some are: {ids}.")


def _watch(state: DebuggerState, ticks: int) -> None:
    """Waits for this many ticks of an attached program, or until it stops."""
    start, heard_at = state.status.last, time.monotonic()
    has_stepped = False
    while state.status.last < start + ticks and not state.status.stop:
        before = state.status.last
        if not (state.status.playing or has_stepped):  # it waits for the debugger
            has_stepped = True
            state.send(Step(start + ticks - state.status.tick))
        state.session.update()
        state.refresh()
        state.keep_someone_selected()
        if state.status.last != before:
            heard_at = time.monotonic()
        elif time.monotonic() > heard_at + _SILENCE_SECONDS:
            raise UsageError(f"the program has not ticked for {_SILENCE_SECONDS} seconds")
        else:
            time.sleep(0.005)
