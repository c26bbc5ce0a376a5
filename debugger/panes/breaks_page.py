"""The inspector's Breaks tab: breakpoints, forced results, and edits that are still to come."""

from __future__ import annotations

import functools
from collections.abc import Callable

from bt_ai.session.commands import Breakpoint, CancelEdit, Force, SetBreakpoint
from bt_ai.session.edits import forced_words

from ..state import DebuggerState
from ..widgets import theme
from ..widgets.form import Choice, Form
from . import node_choices

_MOST_EVENTS, _MOST_PENDING = 12, 20


def draw_breaks(state: DebuggerState, form: Form, for_any: bool) -> None:
    def add(point: Breakpoint) -> str:
        return state.send(SetBreakpoint(node_choices.scoped(state, point, for_any)))

    form.prompt("break on an event", lambda text: add(Breakpoint("event", text)))
    form.prompt("break when an expression holds", lambda text: add(Breakpoint("expression", text)))
    if names := sorted(state.event_names)[:_MOST_EVENTS]:
        form.heading("EVENTS SEEN")
        events = {theme.shortened(n, theme.BODY, 200): Breakpoint("event", n) for n in names}
        form.buttons([node_choices.toggle(state, *each, for_any) for each in events.items()])
    form.heading("BREAKPOINTS")
    live = state.session.breakpoints
    points = sorted({*live, *state.disabled_breakpoints}, key=str)
    for point in points:
        is_on = point in live
        switch = Choice(
            "●" if is_on else "○",
            _setter(state, point, not is_on, is_on),
            "alarm" if is_on else "plain",
        )
        remove = Choice("×", _setter(state, point, False, False))
        form.item_line(remove, str(point), theme.TEXT if is_on else theme.FAINT, switch)
    if not points:
        form.text("None. To break on a node, click it in the tree.", theme.FAINT)
    if state.session.forced:
        form.heading("FORCED")
    for (agent, path), result in state.session.forced.items():
        words = f"{' gives '.join(forced_words(path, result))}, for {state.frame.label(agent)}"
        form.item_line(Choice("×", functools.partial(state.send, Force(agent, path, None))), words)
    if pending := state.session.pending_edits:
        form.heading("EDITS STILL TO COME")
    for place, (tick, words) in enumerate(pending[:_MOST_PENDING]):
        cancel = Choice("×", functools.partial(state.send, CancelEdit(place)))
        form.item_line(cancel, f"tick {tick}: {words}")


def _setter(
    state: DebuggerState, point: Breakpoint, is_on: bool, is_kept: bool
) -> Callable[[], None]:
    def act() -> None:
        if not state.send(SetBreakpoint(point, is_on)):
            others = [other for other in state.disabled_breakpoints if other != point]
            state.disabled_breakpoints = others + [point] * is_kept

    return act
