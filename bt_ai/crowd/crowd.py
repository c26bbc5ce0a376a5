"""What all the nodes and expressions of one archetype's tree share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from bt_ai.crowd.blackboards import Blackboard, Blackboards
from bt_ai.crowd.host import CrowdHost
from bt_ai.crowd.messages import Inboxes
from bt_ai.crowd.values import packed
from bt_ai.crowd.walk import Walk
from bt_ai.language.diagnostics import Position
from bt_ai.runtime.context import Context
from bt_ai.runtime.forcing import Forced, GuardField, Verdict
from bt_ai.runtime.tick_errors import tick_error
from bt_ai.runtime.user_leaves import Call
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch

if TYPE_CHECKING:
    from bt_ai.crowd.guards import BatchListener
    from bt_ai.crowd.node import Node

Blame = tuple[int, Position | None]
"""The node to name in an error, and for a `remember` its position."""


class Crowd:
    """The agents of one archetype, with the state that their nodes and expressions share.

    A member is an index into `boards.ids`, in rising order.
    """

    def __init__(self, host: CrowdHost) -> None:
        self.host = host
        self.boards = Blackboards(host.entity)
        self.locals = Blackboards(host.entity)
        """Variables that are not on the user's blackboard. It has the same ids as `boards`."""
        self.walk = Walk(0, self.boards.ids, np.empty(0, bool))
        self.nodes: list[Node] = []
        self.inboxes = Inboxes()
        self.listeners: list[BatchListener] = []
        """Those that take from the inboxes."""
        self.is_restoring = False
        """While true, stopping a node runs no `on_exit`."""
        self.contexts: dict[int, Context] = {}
        self.calls: dict[str, dict[int, Call]] = {}
        """By path and id, the users' actions that have been begun."""
        self.forced_guards: dict[tuple[str, GuardField], dict[int, Verdict]] = {}
        self.forced: dict[str, dict[int, Forced]] = {}
        self.emitted: dict[int, list[Array]] = {}
        self.seconds: list[float] | None = None

    def members(self, ids: Array) -> Array:
        return self.boards.ids.searchsorted(ids)

    def rows(self, members: Array) -> Array:
        return self.host.rows.take(self.walk.places(members))

    def context(self, member: int) -> Context:
        """One agent as Python code sees it, made ready for that code to run."""
        walk = self.walk
        id = walk.ids.item(member)
        context = self.contexts.get(id)
        if context is None:
            blackboard = Blackboard(lambda: self.boards, id)
            context = self.contexts[id] = Context(self.host, self.host.entity(id), id, blackboard)
            context.locals = Blackboard(lambda: self.locals, id)
        context.place = member if walk.all_think else int(walk.places(np.array(member)))
        context.seen = walk.own_seen.setdefault(id, {})
        self.host.thinker = context
        return context

    def fail(self, members: Any, error: Exception, blame: Blame) -> None:
        walk, spec = self.walk, self.host.program.spec
        walk.failed = walk.failed | walk.mask(members)
        for member in np.asarray(members).tolist():
            if member not in walk.errors:
                context = self.context(member)
                walk.errors[member] = tick_error(error, spec, blame[0], context, blame[1])

    @contextmanager
    def failing_together(self, members: Array, blame: Blame) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.fail(members, error, blame)

    def for_each(
        self, members: Array, blame: Blame, run: Callable[[int], Any], spare: Any = 0
    ) -> list[Any]:
        """`run(index into members)` for each. One that raises, or already has, gives `spare`."""
        results, errors = [], self.walk.errors
        for index, member in enumerate(members.tolist()):
            try:
                results.append(spare if member in errors else run(index))
            except Exception as error:
                self.fail([member], error, blame)
                results.append(spare)
        return results

    def apply(
        self,
        members: Array,
        blame: Blame,
        function: Callable[..., Any],
        *args: ValueBatch,
        spare: Any = 0,
    ) -> ValueBatch:
        """A function of Python values: the slow way, which always works."""
        if all(arg.form == "same" for arg in args):
            with self.failing_together(members, blame):
                return ValueBatch("same", function(*(arg.data for arg in args)))
            return ValueBatch("same", spare)
        rows = list(zip(*(arg.items(len(members), self.host.entity) for arg in args), strict=True))
        return packed(self.for_each(members, blame, lambda index: function(*rows[index]), spare))
