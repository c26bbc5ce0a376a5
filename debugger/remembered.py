"""The breakpoints, watches and layout of each scenario, kept in the user's own settings folder."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from pathlib import Path

import click

from bt_ai.files import replacing
from bt_ai.session.commands import Breakpoint, SetBreakpoint, SetWatch, Watch

from .state import DebuggerState

_VERSION = 1


@dataclasses.dataclass
class Splits:
    """Where the gaps between the panes are, as shares of the width or the height.

    With 0 a gap suits the window's size.
    """

    world: float = 0
    roster: float = 0
    tree: float = 0
    timeline: float = 0.6
    top: float = 0.68


def _file(state: DebuggerState) -> Path | None:
    if state.project is None:
        return None
    scene = state.project.scene
    path = Path(scene.name if scene.is_agent else state.project.spec.at.file).resolve()
    key = hashlib.sha256(bytes(path)).hexdigest()[:16]
    return Path(click.get_app_dir("bt-ai"), "projects", f"{key}.json")


def remember(state: DebuggerState, splits: Splits) -> None:
    """Raises OSError."""
    points, watches = state.session.breakpoints, state.session.watches
    is_plain = not (points or watches or state.disabled_breakpoints) and splits == Splits()
    if (file := _file(state)) is None or (is_plain and not file.exists()):
        return
    kept = {
        "version": _VERSION,
        "breakpoints": [dataclasses.asdict(point) for point in points],
        "disabled": [dataclasses.asdict(point) for point in state.disabled_breakpoints],
        "watches": [dataclasses.asdict(watch) for watch in watches],
        "splits": dataclasses.asdict(splits),
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as written:
        written.write(json.dumps(kept, indent=1).encode())


def recall(state: DebuggerState) -> Splits:
    """Sets the breakpoints and the watches again. One that no longer fits is refused aloud."""
    if (file := _file(state)) is None or not file.is_file():
        return Splits()
    try:
        kept = json.loads(file.read_bytes())
        points, disabled = (
            [
                Breakpoint(p["on"], str(p["what"]), int(p["agent"]), str(p["kind"]))
                for p in kept[key]
            ]
            for key in ("breakpoints", "disabled")
        )
        watches = [Watch(str(each["expression"]), int(each["agent"])) for each in kept["watches"]]
        splits = Splits(**{key: min(1, max(0, float(at))) for key, at in kept["splits"].items()})
    except (OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        state.say(f"{file} cannot be read, so no breakpoints are remembered: {error}", "warning")
        return Splits()
    state.disabled_breakpoints = disabled
    for command in (*map(SetBreakpoint, points), *map(SetWatch, watches)):
        state.send(command)
    return splits
