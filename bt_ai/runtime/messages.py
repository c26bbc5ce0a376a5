"""Messages, and the inbox in which one agent keeps them until its tree takes them."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from bt_ai import limits
from bt_ai.errors import UsageError
from bt_ai.runtime.environment import TIME_TOLERANCE, Clock

DROPPED = "messages_dropped"
"""The event that tells of messages past a limit."""


class Message(NamedTuple):
    """A message to an agent: its name, its value, who sent it and from where.

    `sender` and `position` may be None.
    """

    name: str
    value: Any
    sender: Any
    position: Any


@dataclass(eq=False)
class Waiting:
    """A message in an inbox, with its age and the time at which that was worked out."""

    message: Message
    ticks: float
    seconds: float
    aged_tick: float
    aged_time: float

    @property
    def times(self) -> tuple[float, float, float, float]:
        return self.ticks, self.seconds, self.aged_tick, self.aged_time

    def is_within(self, keep: float, in_ticks: bool) -> bool:
        return (self.ticks if in_ticks else self.seconds) <= keep + TIME_TOLERANCE


class Inbox:
    """The messages that one agent's tree may still take, oldest first."""

    __slots__ = ("arrived", "unread", "waiting")

    def __init__(self) -> None:
        self.unread: list[Message] = []
        """Those that have arrived for the coming think."""
        self.waiting: list[Waiting] = []
        self.arrived: Sequence[Message] = ()
        """The last lot to have been read, for the debugger."""

    def file(self, messages: list[Message], clock: Clock) -> None:
        """Adds new messages, and keeps the newest of each name."""
        self.waiting += [Waiting(each, 0, 0, clock.tick, clock.time) for each in messages]
        if len(self.waiting) > limits.INBOX_MESSAGES:
            counts, kept = dict[str, int](), []
            for each in reversed(self.waiting):
                count = counts[each.message.name] = counts.get(each.message.name, 0) + 1
                if count <= limits.INBOX_MESSAGES:
                    kept.append(each)
            self.waiting = kept[::-1]

    def age(self, clock: Clock, is_protected: Callable[[], bool]) -> None:
        """Brings the ages up to now. They stand still while a commit protects the agent."""
        old = [each for each in self.waiting if each.aged_tick != clock.tick]
        stands_still = bool(old) and is_protected()
        for each in old:
            if not stands_still:
                each.ticks += clock.tick - each.aged_tick
                each.seconds += clock.time - each.aged_time
            each.aged_tick, each.aged_time = clock.tick, clock.time


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise UsageError(f"a message's name is text, as in send('alarm'), and cannot be {name!r}")
    return name


def warn_of_storm(tick: int, count: int) -> None:
    logging.getLogger("bt_ai").warning(
        "on tick %d, %s messages were dropped: at most %s can be on their way, and %s unread by "
        "one agent. Give 'send' a 'within', or put it under a 'cooldown'.",
        tick,
        *(f"{n:,}" for n in (count, limits.MESSAGES_ON_THEIR_WAY, limits.UNREAD_MESSAGES)),
    )
