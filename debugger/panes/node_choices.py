"""The buttons that set breakpoints on a node or force its result."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Literal

from bt_ai.capture.target import GUARD_STEPS
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.session.commands import Breakpoint, Force, SetBreakpoint
from bt_ai.session.edits import forced_words

from ..state import DebuggerState
from ..widgets.form import Choice

_MOMENTS: tuple[Literal["entry", "success", "failure", "interruption"], ...]
_MOMENTS = ("entry", "success", "failure", "interruption")
_RESULTS: tuple[Literal["running", "success", "failure"], ...] = ("success", "failure", "running")


def scoped(state: DebuggerState, point: Breakpoint, for_any: bool) -> Breakpoint:
    """The breakpoint for the selected agent alone, or for any of its kind."""
    if for_any:
        return Breakpoint(
            point.on, point.what, kind=state.archetype.kind if state.archetype else ""
        )
    return Breakpoint(point.on, point.what, state.agent)


def toggle(state: DebuggerState, label: str, point: Breakpoint, for_any: bool) -> Choice:
    point = scoped(state, point, for_any)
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


def guard_forcings(state: DebuggerState, node: NodeSpec) -> list[Choice]:
    choices = []
    for step, field in GUARD_STEPS.items():
        path = f"{node.path}/{step}"
        now = state.session.forced.get((state.agent, path))
        for result in _RESULTS[:2] if getattr(node, field) else ():
            force = Force(state.agent, path, None if now == result else result)
            act, look = functools.partial(state.send, force), "on" if now == result else "plain"
            label = f"{step[1:]} {forced_words(path, result)[1]}"
            choices.append(Choice(label, act, look, state.session.cannot("force")))
    return choices


def forced_badge(forced: Mapping[tuple[int, str], str], agent: int, node: NodeSpec) -> str:
    """Words for the card of a node that is forced, or whose guard is."""
    words = [forced.get((agent, node.path), "")]
    for step in GUARD_STEPS if forced else ():
        if result := forced.get((agent, f"{node.path}/{step}")):
            words.append(f"{step[1:]} {forced_words(step, result)[1]}")
    return f"forced {', '.join(filter(None, words))}" if any(words) else ""


def breakpoint_paths(state: DebuggerState) -> set[str]:
    """The paths of the nodes at which the selected agent would stop."""
    kinds = ("", state.archetype.kind, state.archetype.name) if state.archetype else ()
    return {
        point.what
        for point in state.session.breakpoints
        if point.on in _MOMENTS and point.agent in (0, state.agent) and point.kind in kinds
    }
