"""What can be done to one node, for its menu and for the inspector alike."""

from __future__ import annotations

import functools
from typing import Literal

from bt_ai.language.agent.spec import NodeSpec
from bt_ai.session.commands import Breakpoint, Force, SetBreakpoint

from ..state import DebuggerState
from ..widgets.form import Choice

_MOMENTS: tuple[Literal["entry", "success", "failure", "interruption"], ...]
_MOMENTS = ("entry", "success", "failure", "interruption")
_RESULTS: tuple[Literal["running", "success", "failure"], ...] = ("success", "failure", "running")


def aimed(desk: DebuggerState, point: Breakpoint, for_any: bool) -> Breakpoint:
    """For the selected agent, or for any of its kind."""
    if for_any:
        return Breakpoint(point.on, point.what, kind=desk.cast.kind if desk.cast else "")
    return Breakpoint(point.on, point.what, desk.agent)


def toggle(desk: DebuggerState, label: str, point: Breakpoint, for_any: bool) -> Choice:
    point = aimed(desk, point, for_any)
    is_set = point in desk.session.breakpoints
    act = functools.partial(desk.send, SetBreakpoint(point, not is_set))
    return Choice(label, act, "alarm" if is_set else "plain")


def breaks(desk: DebuggerState, node: NodeSpec, for_any: bool) -> list[Choice]:
    return [toggle(desk, moment, Breakpoint(moment, node.path), for_any) for moment in _MOMENTS]


def forcings(desk: DebuggerState, node: NodeSpec) -> list[Choice]:
    now, choices = desk.session.forced.get((desk.agent, node.path)), []
    for result in _RESULTS:
        force = Force(desk.agent, node.path, None if now == result else result)
        act, look = functools.partial(desk.send, force), "on" if now == result else "plain"
        choices.append(Choice(f"force {result}", act, look, desk.session.cannot("force")))
    return choices


def broken_paths(desk: DebuggerState) -> set[str]:
    """The nodes at which the selected agent would stop."""
    kinds = ("", desk.cast.kind, desk.cast.name) if desk.cast else ()
    return {
        point.what
        for point in desk.session.breakpoints
        if point.on in _MOMENTS and point.agent in (0, desk.agent) and point.kind in kinds
    }
