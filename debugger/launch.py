"""Opens the window on a session. `bt-ai debug` and `bt-ai edit` call it by an entry point."""

from __future__ import annotations

import time
from pathlib import Path

from bt_ai.errors import UsageError
from bt_ai.frames.frame import DETAILED_AGENTS
from bt_ai.session.commands import Play, Seek, Select, Step
from bt_ai.session.projects import Opened, Opener

from . import probe
from .state import DebuggerState

_SCREENSHOT_SECONDS = 5
"""How far a scenario is played for a screenshot, if no tick is named."""
_SILENCE_SECONDS = 30
_SIZE = (1280, 720)


def launch(
    opened: Opened,
    opener: Opener,
    *,
    screenshot: Path | None,
    size: tuple[int, int] | None,
    scale: float,
    ticks: int | None = None,
    agent: int | None = None,
    node: str | None = None,
) -> str | None:
    """Shows a session until the window is closed, and closes it; or says why no window can open."""
    window, state = None, DebuggerState(opened.session, opened.target, opened.project)
    is_attached = not opened.target
    try:
        if opened.file:
            state.show_file(opened.file, node)
        if obstacle := probe.obstacle():
            return obstacle
        from .window import Window

        if is_attached:
            _watch(state, ticks or int(screenshot is not None))
        elif ticks is not None or (screenshot and not opened.file):
            rate = state.frame.scene.rate
            _go_to(state, round(_SCREENSHOT_SECONDS * rate) if ticks is None else ticks, agent)
        _select(state, agent)
        if not (is_attached or opened.file or screenshot) and ticks is None:
            state.send(Play())
        window = Window(state, opener, size or _SIZE, scale)
        if opened.file:
            window.editor.switch(True)
        if opened.project and not opened.project.has_loaded:
            window.panes.edit_text()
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
    # In a crowd only the selected agent is recorded in detail, so select one before running.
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
