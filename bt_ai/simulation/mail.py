"""The messages of a simulation that are on their way, from being sent until an agent thinks."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bt_ai import limits
from bt_ai.crowd.messages import Messages
from bt_ai.declarations.types import EntityRef
from bt_ai.language.agent.spec import NodeSpec
from bt_ai.plain import show
from bt_ai.runtime.environment import TIME_TOLERANCE
from bt_ai.runtime.messages import DROPPED, Message, warn_of_storm
from bt_ai.runtime.operations import number
from bt_ai.runtime.values import CONTAINERS, owned_in_world
from bt_ai.world.geometry import Array, any_true, length
from bt_ai.world.groups import members_near
from bt_ai.world.kernels import objects

if TYPE_CHECKING:
    from bt_ai.simulation.run import Run

ARRIVAL, FROM_PACK, SENT, NODE = range(4)
"""The meanings of the `times` of a message on its way."""
_PAIRS_AT_ONCE = 2_000_000


class _Send(NamedTuple):
    """One tick of a `send` node for one agent, before its receivers have been found."""

    sender: int
    node: int
    name: str
    to: str | int
    """A kind or a group, "" for all who listen, or an id."""
    value: Any
    within: float
    ticks: int


class Mail:
    """A simulation's undelivered messages.

    It finds each message's receivers when it is sent, and hands it over when they next think.
    """

    def __init__(self, run: Run) -> None:
        self._run, self._world = run, run.world
        self.table = Messages.empty()
        self.sent: list[Messages] = []
        """Those sent since this step began, for the debugger."""
        self._sent_between_steps: list[Messages] = []
        self._sends: list[_Send] = []
        self._dropped = 0

    def note(self, sender: int, node: NodeSpec, to: Any, given: dict[str, Any]) -> None:
        """What a `send` node gives. Raises TypeError for a `to` that is no agent."""
        after = number(given.get("after", 0))
        ticks = after if node.in_ticks else (after - TIME_TOLERANCE) * self._world.rate
        delay = math.ceil(min(ticks, 2**52)) if ticks > 1 else 1
        value, within = given.get("value"), number(given.get("within", math.inf))
        for each in to if isinstance(to, list) else (to,):
            if not isinstance(each, str | EntityRef):
                raise TypeError(f"'to' must be a kind or an agent, not {show(each)}")
            address = each if isinstance(each, str) else each.id
            self._sends.append(_Send(sender, node.index, node.word, address, value, within, delay))

    def put(self, row: int, message: Message) -> None:
        """What Python code sends, for the agent's next think."""
        world, thinkers = self._world, (each.thinker for each in self._run.groups.values())
        if self._listening(message.name)[world["breed"][row]]:
            # Leaves' calls are ordered by who makes them, so that no order of thinking shows.
            rank = next((each.id - 2**52 for each in thinkers if each.id), -1)
            times = (world.tick + 1, 0, world.tick, rank)
            told = len(self.sent)
            self._add(Messages.of([(int(world.id[row]), message, times)]))
            if rank == -1 and len(self.sent) > told:
                self._sent_between_steps.append(self.sent.pop())

    def post(self) -> None:
        """Finds the receivers of what has been sent, before anyone moves."""
        if not self._sends:
            return
        sends, self._sends = sorted(self._sends, key=lambda send: send[:2]), []
        groups: dict[tuple[int, str, str | None], list[_Send]] = {}
        for send in sends:
            kind = send.to if isinstance(send.to, str) else None
            groups.setdefault((send.node, send.name, kind), []).append(send)
        for (_, name, kind), alike in groups.items():
            step = max(_PAIRS_AT_ONCE // len(self._world), 1) if kind is not None else len(alike)
            for first in range(0, len(alike), step):
                if len(self.table) < limits.MESSAGES_ON_THEIR_WAY:
                    self._add(self._addressed(name, kind, alike[first : first + step]))
                else:
                    self._dropped += len(alike[first : first + step])

    def _addressed(self, name: str, kind: str | None, sends: list[_Send]) -> Messages:
        world, (senders, nodes, _, to, values, within, ticks) = (
            self._world,
            zip(*sends, strict=True),
        )
        rows, reach = world.rows_of(np.array(senders)), np.array(within, float)
        if kind is None:
            others = world.rows_of(np.array(to))
            is_near = length(world.offset(rows, world.position[others])) <= reach
            who = ((others >= 0) & is_near).nonzero()[0]
            others = others[who]
        else:
            found = [members_near(world, rows, each, reach) for each in self._kinds(name, kind)]
            who = np.concatenate([rows[:0], *(pairs.who for pairs in found)])
            others = np.concatenate([rows[:0], *(pairs.other for pairs in found)])
        order = who.argsort(kind="stable")
        order = order[self._listening(name)[world["breed"][others[order]]]]
        who, others, count = who[order], others[order], len(sends)
        times = [world.tick + np.array(ticks), np.zeros(count), np.full(count, world.tick), nodes]
        return Messages(
            world.id[others],
            objects([name]).data.repeat(len(who)),
            objects(list(values)).data[who],
            world.id[rows][who],
            world.position[rows][who],
            np.array(times, float).T[who],
        )

    def _kinds(self, name: str, kind: str) -> list[str]:
        if kind:
            return [kind]
        populations = self._run.groups.values()
        kinds = {each.spec.kind for each in populations if name in each.spec.heard}
        return sorted(kinds)

    def _listening(self, name: str) -> Array:
        """By archetype number."""
        listens = np.zeros(len(self._world.templates), bool)
        for population in self._run.groups.values():
            listens[population.number] = name in population.spec.heard
        return listens

    def from_packs(self) -> Iterator[Messages]:
        """Posts what packs have sent. Gives those that are for handlers at once, in its place."""
        world = self._world
        while world.outbox:
            sent = world.outbox.pop(0)
            if not any_true(listening := self._listening(sent.name)):
                continue
            count, rows = len(sent.receivers), world.rows_of(sent.receivers)
            names = objects([sent.name]).data.repeat(count)
            times = np.tile([world.tick + 1.0, 1, world.tick, 0], (count, 1))
            values = objects(sent.values).data
            table = Messages(sent.receivers, names, values, sent.senders, sent.positions, times)
            table = table.take((rows >= 0) & listening[world["breed"][rows]])
            if sent.at_once and len(table):
                self.sent.append(table)
                yield table
            else:
                self._add(table)

    def _add(self, new: Messages) -> None:
        room = max(limits.MESSAGES_ON_THEIR_WAY - len(self.table), 0)
        if len(new) > room:
            self._dropped += len(new) - room
            new = new.take(np.arange(room))
        if len(new):
            if not CONTAINERS.isdisjoint(map(type, new.value.tolist())):
                new.value = objects(list(map(owned_in_world, new.value.tolist()))).data
            self.table = self.table.joined(new)
            self.sent.append(new)

    def in_order(self) -> Messages:
        """All that are on their way, in the order in which they will be read."""
        table, times = self.table, self.table.times
        senders = np.where(times[:, FROM_PACK] > 0, 0, table.sender)
        keys = (times[:, NODE], senders, times[:, SENT], times[:, FROM_PACK], times[:, ARRIVAL])
        return table.take(np.lexsort(keys))

    def begin_step(self) -> None:
        """Drops what is for the departed or past a limit, and tells of the latter."""
        self.sent, self._sent_between_steps = self._sent_between_steps, []
        if len(self.table):
            table = self.in_order()
            table = table.take(self._world.rows_of(table.receiver) >= 0)
            arrived = (table.times[:, ARRIVAL] <= self._world.tick).nonzero()[0]
            surplus = table.surplus(arrived, limits.UNREAD_MESSAGES)
            self.table, self._dropped = table.without(surplus), self._dropped + len(surplus)
        self.report()

    def report(self) -> None:
        if self._dropped:
            if DROPPED not in self._world.metrics:
                warn_of_storm(self._world.tick, self._dropped)
            self._world.emit(DROPPED, count=self._dropped)
            self._dropped = 0

    def collect(self, ids: Array) -> Messages | None:
        """Takes out what has arrived for those who are about to think."""
        table = self.table
        if not len(table):
            return None
        theirs = (table.times[:, ARRIVAL] <= self._world.tick) & np.isin(table.receiver, ids)
        if not theirs.any():
            return None
        self.table = table.take(~theirs)
        return table.take(theirs)
