"""An agent's locals, inbox and drawings, kept among its blackboard's values under special keys.

So they are copied, batched and stored as those are, and cost nothing where a tree has none.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from bt_ai.batches import Order
from bt_ai.frames.frame import AgentRecord, Drawing, InboxMessage
from bt_ai.frames.stored_values import frozen
from bt_ai.runtime.messages import Waiting
from bt_ai.runtime.trace import Trace

SPECIAL = "\0"
"""Begins each special key, and no key that a user could type."""
INBOX, DRAWINGS, LOCAL = f"{SPECIAL}inbox", f"{SPECIAL}drawings", f"{SPECIAL}local "


def inbox_value(waiting: Iterable[Waiting]) -> tuple[tuple[Any, ...], ...]:
    return tuple((*each.message[:3], each.seconds) for each in waiting)


def record_from(trace: Trace, values: Mapping[str, Any], orders: Sequence[Order]) -> AgentRecord:
    """The values may have come from a file, so what is ill-formed among them is left out."""
    blackboard = {key: frozen(v) for key, v in values.items() if not key.startswith(SPECIAL)}
    if len(blackboard) == len(values):
        return AgentRecord(trace, blackboard, orders)
    own = {key.removeprefix(LOCAL): frozen(v) for key, v in values.items() if key.startswith(LOCAL)}
    inbox = [
        InboxMessage(str(each[0]), frozen(each[1]), frozen(each[2]), float(each[3]))
        for each in _tuple(values.get(INBOX))
        if len(_tuple(each)) == len(InboxMessage._fields) and type(each[3]) in (int, float)
    ]
    return AgentRecord(
        trace, blackboard, orders, own, inbox, list(_drawings(_tuple(values.get(DRAWINGS))))
    )


def values_of(record: AgentRecord) -> dict[str, Any]:
    """The other way round."""
    values = {str(key): value for key, value in record.blackboard.items()}
    values |= {LOCAL + key: value for key, value in record.locals.items()}
    if record.inbox:
        values[INBOX] = tuple(map(tuple, record.inbox))
    if record.drawings:
        values[DRAWINGS] = tuple(part for each in record.drawings for part in (*each[:3], *each[3]))
    return values


def _tuple(value: object) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else ()


def _drawings(marks: tuple[Any, ...]) -> Iterator[Drawing]:
    start = 0
    while start + 3 <= len(marks):
        end = start + 3
        while end < len(marks) and type(marks[end]) is float:
            end += 1
        kind, colour, text = map(str, marks[start : start + 3])
        yield Drawing(kind, colour, text, marks[start + 3 : end])
        start = end
