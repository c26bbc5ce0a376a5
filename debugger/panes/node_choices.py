"""The buttons that set breakpoints on a node or force its result."""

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


def aimed(state: DebuggerState, point: Breakpoint, for_any: bool) -> Breakpoint:
    """For the selected agent, or for any of its kind."""
    if for_any:
        return Breakpoint(
            point.on, point.what, kind=state.archetype.kind if state.archetype else ""
        )
    return Breakpoint(point.on, point.what, state.agent)


def toggle(state: DebuggerState, label: str, point: Breakpoint, for_any: bool) -> Choice:
    point = aimed(state, point, for_any)
    is_set = point in state.session.breakpoints
    act = functools.partial(state.send, SetBreakpoint(point, not is_set))
    return Choice(label, act, "alarm" if is_set else "plain")


def breaks(state: DebuggerState, node: NodeSpec, for_any: bool) -> list[Choice]:
    return [toggle(state, moment, Breakpoint(moment, node.path), for_any) for moment in _MOMENTS]


def forcings(state: DebuggerState, node: NodeSpec) -> list[Choice]:
    now, choices = state.session.forced.get((state.agent, node.path)), []
    for result in _RESULTS:
        force = Force(state.agent, node.path, None if now == result else result)
        act, look = functools.partial(state.send, force), "on" if now == result else "plain"
        choices.append(Choice(f"force {result}", act, look, state.session.cannot("force")))
    return choices


def broken_paths(state: DebuggerState) -> set[str]:
    """The nodes at which the selected agent would stop."""
    kinds = ("", state.archetype.kind, state.archetype.name) if state.archetype else ()
    return {
        point.what
        for point in state.session.breakpoints
        if point.on in _MOMENTS and point.agent in (0, state.agent) and point.kind in kinds
    }
