"""What `bt-ai debug` calls, through the entry point."""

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
    window, desk = None, DebuggerState(session, target, settings)
    is_attached = not target
    try:
        if obstacle := probe.obstacle():
            return obstacle
        from .window import Window

        if is_attached:
            _watch(desk, ticks or int(screenshot is not None))
        elif ticks is not None or screenshot:
            rate = desk.frame.stage.rate
            _go_to(desk, round(_SCREENSHOT_SECONDS * rate) if ticks is None else ticks, agent)
        _select(desk, agent)
        if not is_attached and ticks is None and not screenshot:
            desk.send(Play())
        window = Window(desk, opener, size or _SIZE, scale)
        if screenshot:
            window.settle()
            window.screenshot(screenshot)
        else:
            if size is None:
                window.maximise()
            window.run()
    finally:
        (window.desk if window else desk).session.close()
        if window:
            window.close()
    return None


def _go_to(desk: DebuggerState, tick: int, agent: int | None) -> None:
    # In a crowd, detail is kept only for those selected, so somebody is selected on the way.
    if agent:
        desk.session.send(Select(agent))
    elif len(desk.frame.agents()) > DETAILED_AGENTS:
        desk.keep_someone_selected()
    desk.send(Seek(tick))
    desk.session.settle()
    desk.look()
    if tick > desk.status.tick:
        desk.send(Step(tick - desk.status.tick))
        desk.session.settle()
        desk.look()


def _select(desk: DebuggerState, agent: int | None) -> None:
    if agent is None:
        desk.keep_someone_selected()
    elif desk.frame.row(agent) >= 0:
        desk.select(agent)
    else:
        ids = ", ".join(map(str, desk.frame.agents()[:12].tolist())) or "none"
        raise UsageError(f"there is no agent {agent} at tick {desk.status.tick}. Some are: {ids}.")


def _watch(desk: DebuggerState, ticks: int) -> None:
    """Waits for this many ticks of an attached program, or until it stops."""
    start, heard_at = desk.status.last, time.monotonic()
    has_stepped = False
    while desk.status.last < start + ticks and not desk.status.stop:
        before = desk.status.last
        if not (desk.status.playing or has_stepped):  # it waits for the debugger
            has_stepped = True
            desk.send(Step(start + ticks - desk.status.tick))
        desk.session.update()
        desk.look()
        desk.keep_someone_selected()
        if desk.status.last != before:
            heard_at = time.monotonic()
        elif time.monotonic() > heard_at + _SILENCE_SECONDS:
            raise UsageError(f"the program has not ticked for {_SILENCE_SECONDS} seconds")
        else:
            time.sleep(0.005)
