"""Rows of the inspector for an agent's states, inbox and private keys, and inside its values."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from typing import Any

from bt_ai.frames.frame import CLASS_KEY
from bt_ai.plain import counted, printable, show
from bt_ai.runtime.trace import SUCCESS
from bt_ai.runtime.why import last_transition

from ..state import DebuggerState
from ..widgets import theme
from ..widgets.form import Choice, Form

_MOST_ROWS, _ROW_CHARACTERS = 24, 24


def draw_states(state: DebuggerState, form: Form) -> None:
    """Draws, for each `states` that was ticked, its state and how it came there."""
    nodes, results = state.nodes, state.trace.results
    for machine in (nodes[n] for n in sorted(results) if nodes[n].type == "states"):
        present = next((nodes[n] for n in machine.children if n in results), None)
        if present is None:
            continue
        form.heading("STATE" if machine.name == machine.key else f"STATE OF {machine.name}")
        form.link(Choice(present.name, functools.partial(state.choose, present), "running"))
        if transition := last_transition(machine, state.trace):
            source = (
                nodes[machine.children[transition.source]].name
                if transition.source >= 0
                else "any state"
            )
            form.text(f"from {source} {transition.text} ({transition.to.at.brief})", theme.DIM)
        else:
            form.text("It has taken no transition.", theme.DIM)


def draw_inbox(state: DebuggerState, form: Form) -> None:
    """Draws the waiting messages, if the tree listens for any."""
    listens = any(any(node.listeners()) for node in state.nodes if node.role != "handler")
    if not (state.record and listens):
        return
    form.heading("INBOX")
    for message in state.record.inbox[:_MOST_ROWS]:
        value = "" if message.value is None else f" {show(message.value)}"
        sender = "" if message.sender is None else f", from {show(message.sender)}"
        form.text(printable(f"{message.name}{value}{sender}, {message.age:.2f} s old"))
    if not state.record.inbox:
        form.text("No message is waiting.", theme.FAINT)


def draw_locals(state: DebuggerState, form: Form) -> None:
    """Draws the private keys, `for_each` items and taken messages of the running nodes."""
    by_node: dict[int, dict[str, Any]] = {}
    indices, trace = state.archetype.indices if state.archetype else {}, state.trace
    for key, value in state.record.locals.items() if state.record else ():
        name, _, path = key.partition(" of ")
        index = indices.get(path, -1)
        is_under_way = index in trace.running or trace.results.get(index) == SUCCESS
        if is_under_way and " " not in name:  # one with a space is the runtime's own
            by_node.setdefault(index, {})[name] = value
    for index, values in sorted(by_node.items())[:_MOST_ROWS]:
        form.heading(f"PRIVATE TO {state.nodes[index].name}")
        for name, value in values.items():
            form.value(name, show(value), None, False)


def summary(value: Any) -> str:
    """As `show`, but an object that has been opened up goes by its class."""
    return (
        f"<{value[CLASS_KEY]}>" if isinstance(value, dict) and CLASS_KEY in value else show(value)
    )


def draw_inside(state: DebuggerState, form: Form, key: str, value: Any, opened: set[str]) -> None:
    """Draws under a key's row who reads and writes it, and a button that lists its parts."""
    users = state.archetype.key_users.get(key) if state.archetype else None
    if users and any(users):
        verbs = zip(("read", "written"), users, strict=True)
        form.text(
            "; ".join(f"{verb} by {', '.join(who)}" for verb, who in verbs if who), theme.FAINT
        )
    if not (parts := list(itertools.islice(_parts(value, ""), 4 * _MOST_ROWS))):
        return
    toggle = functools.partial(opened.symmetric_difference_update, {key})
    count = counted(len(parts), "part")
    form.item_line(Choice("▾" if key in opened else "▸", toggle), count, theme.FAINT)
    for name, part in parts if key in opened else ():
        form.value(f"  {printable(name)}", summary(part), None, False)


def _parts(value: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """The items of a dict, or of a list that is too long or deep for one row; and theirs."""
    items: list[tuple[str, Any]] = []
    if isinstance(value, dict):
        items = [(f"{prefix}.{key}", item) for key, item in value.items() if key != CLASS_KEY]
    elif isinstance(value, list) and len(show(value)) > _ROW_CHARACTERS:
        items = [(f"{prefix}[{place}]", item) for place, item in enumerate(value)]
    for name, item in items:
        inner = list(_parts(item, name)) if isinstance(item, dict) else []
        yield from inner or [(name, item)]
