"""The crowd engine's leaf nodes, each of which ticks many agents at once.

A user's leaf runs once for each agent, unless it has an array form.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from py_trees.common import Status

from bt_ai.crowd import operations
from bt_ai.crowd.calls import call_array_form
from bt_ai.crowd.masks import Result, anyone, without
from bt_ai.crowd.node import Node
from bt_ai.errors import TickError
from bt_ai.language.agent.spec import is_local
from bt_ai.runtime.behaviour_calls import new_call
from bt_ai.runtime.closures import shared_value
from bt_ai.runtime.leaves import is_nobody
from bt_ai.runtime.tick_errors import tick_error
from bt_ai.runtime.trace import NOBODY
from bt_ai.runtime.user_leaves import as_status
from bt_ai.world.geometry import Array
from bt_ai.world.kernels import ValueBatch


class Constant(Node):
    """The leaves with a fixed result, for many agents: `succeed`, `fail` and `idle`."""

    def run(self, mask: Array) -> Result:
        nobody, kind = self.crowd.walk.nobody, self.spec.type
        return mask if kind == "idle" else nobody, mask if kind == "succeed" else nobody


class Check(Node):
    """`check`, or a condition used as a node."""

    def compile(self) -> None:
        assert self.spec.test is not None
        self.test = self.compiler.test(self.spec.test)

    def run(self, mask: Array) -> Result:
        return self.crowd.walk.nobody, self.passing(self.test, mask)


class Wait(Node):
    """The `wait` leaf for many agents: keeps running until its duration has passed."""

    def compile(self) -> None:
        self.duration = self.number(self.spec.duration)

    def run(self, mask: Array) -> Result:
        self.start_timer(mask & np.isnan(self.deadline), self.duration)
        running = self.waiting(mask)
        return running, without(mask, running)


class Emit(Node):
    """The `emit` leaf for many agents: adds an event for each."""

    def run(self, mask: Array) -> Result:
        self.crowd.emitted.setdefault(self.spec.index, []).append(mask)
        return self.crowd.walk.nobody, mask


class Set(Node):
    """The `set` leaf for many agents: writes values to blackboard keys."""

    def compile(self) -> None:
        self.writes = [(key, self.compiler.stored(expr)) for key, expr in self.spec.arguments]

    def run(self, mask: Array) -> Result:
        crowd, members = self.crowd, mask.nonzero()[0]
        values = {key: evaluate(members) for key, evaluate in self.writes}
        if crowd.walk.errors:
            sound = (~crowd.walk.failed.take(members)).nonzero()[0]
            members, values = members[sound], {key: v.take(sound) for key, v in values.items()}
        for key, many in values.items() if len(members) else ():
            if is_local(key) or not key.startswith("shared."):
                (crowd.locals if is_local(key) else crowd.boards).write(key, members, many)
                continue
            with crowd.failing_together(members, self.blame):
                name = key.removeprefix("shared.")
                shared_value(crowd.host.shared, name)
                crowd.host.share(crowd.context(members[0]), name, many.item(0, crowd.host.entity))
        return crowd.walk.nobody, mask


class _Addressed(Node):
    """The base of `add` and `send`, which hand values to the host for the target in `to`.

    It fails for agents whose target is nobody.
    """

    def compile(self) -> None:
        spec, stored = self.spec, self.compiler.stored
        self._target = stored(spec.target) if spec.target else None
        self._given = [(key, stored(expr)) for key, expr in spec.arguments]

    def targets(self, members: Array) -> tuple[Array, list[Any]]:
        """Those who have a target, and their targets."""
        assert self._target is not None
        crowd = self.crowd
        targets = self._target(members).items(len(members), crowd.host.entity)
        sound, is_missing = ~crowd.walk.failed[members], np.array(list(map(is_nobody, targets)))
        self.note(members[sound & is_missing], ValueBatch("same", f"{NOBODY} to"))
        kept = (sound & ~is_missing).nonzero()[0]
        return members[kept], [targets[place] for place in kept.tolist()]

    def hand_over(self, members: Array, targets: list[Any], give: Callable[..., None]) -> Result:
        crowd, count = self.crowd, len(members)
        given = self._given if count else []
        values = [(key, value(members).items(count, crowd.host.entity)) for key, value in given]
        ids = crowd.walk.ids[members].tolist()

        def for_one(place: int) -> None:
            give(ids[place], self.spec, targets[place], {key: each[place] for key, each in values})

        crowd.for_each(members, self.blame, for_one)
        return crowd.walk.nobody, crowd.walk.mask(members)


class Add(_Addressed):
    """The `add` leaf for many agents: gives the host amounts to add to keys."""

    def run(self, mask: Array) -> Result:
        members = mask.nonzero()[0]
        members, targets = (
            self.targets(members) if self._target else (members, [None] * len(members))
        )
        return self.hand_over(members, targets, self.crowd.host.add)


class Send(_Addressed):
    """The `send` leaf for many agents: sends a message from each.

    The host finds the receivers of all senders at once.
    """

    def compile(self) -> None:
        super().compile()
        if self.spec.duration is not None:
            self._given.append(("after", self.compiler.stored(self.spec.duration)))

    def run(self, mask: Array) -> Result:
        host, members = self.crowd.host, mask.nonzero()[0]
        kind = host.kind_named(self.spec.target) if self.spec.target else ""
        members, targets = (
            self.targets(members) if kind is None else (members, [kind] * len(members))
        )
        return self.hand_over(members, targets, host.send)


class _Aimed(Node):
    """A leaf with arguments, which fails for those whose target is nobody."""

    def compile(self) -> None:
        self.arguments = self.compiler.arguments(self.code.leaf, self.spec.arguments)

    def aimed(self, members: Array) -> tuple[Array, dict[str, ValueBatch]]:
        """Those who are not aiming at nobody, and their arguments."""
        given = self.arguments(members)
        if not self.code.aims and not self.crowd.walk.errors:
            return members, given
        keep = ~self.crowd.walk.failed.take(members)
        for name in self.code.aims:
            has_target = self._has_target(given[name], len(members))
            if anyone(has_target) < len(members):
                self.note(
                    members[without(keep, has_target)], ValueBatch("same", f"{NOBODY} {name}")
                )
                keep &= has_target
        return _kept(members, given, keep)

    def _has_target(self, many: ValueBatch, count: int) -> Array:
        found = operations.truth(self.crowd.host.world, many)
        if found is not None:
            return found
        if many.form == "same":
            return np.full(count, many.data is not None)
        return np.array([each is not None for each in many.data])


def _kept(
    members: Array, given: dict[str, ValueBatch], keep: Array
) -> tuple[Array, dict[str, ValueBatch]]:
    if anyone(keep) == len(keep):
        return members, given
    places = keep.nonzero()[0]
    return members.take(places), {name: many.take(places) for name, many in given.items()}


class Order(_Aimed):
    """A leaf for a pack's action, which gives the host the orders of many agents at once."""

    def compile(self) -> None:
        super().compile()
        tests = (self.spec.fails, self.spec.succeeds)
        self.fails, self.succeeds = (self.compiler.test(test) if test else None for test in tests)

    def run(self, mask: Array) -> Result:
        walk = self.crowd.walk
        asked = mask.nonzero()[0]
        members, given = self.aimed(asked)
        succeeded = walk.nobody
        if self.fails is not None and len(members):
            members, given = _kept(members, given, ~self.fails(members))
        if self.succeeds is not None and len(members):
            is_done = self.succeeds(members)
            succeeded = walk.mask(members, is_done)
            members, given = _kept(members, given, ~is_done)
        if not len(members):
            return walk.nobody, succeeded
        starting = ~self.running.take(members) if self.code.leaf.injected else False
        self.crowd.host.give_all(
            self.spec.index, self.spec.key, walk.ids.take(members), given, starting
        )
        giving = mask if members is asked else walk.mask(members)
        return (walk.nobody, succeeded | giving) if self.code.leaf.instant else (giving, succeeded)


class ArrayAction(_Aimed):
    """The leaf node that runs the array form of a user's action, for many agents at once."""

    def run(self, mask: Array) -> Result:
        self.displace(mask)
        crowd, (members, given) = self.crowd, self.aimed(mask.nonzero()[0])
        with crowd.failing_together(members, self.blame):
            if len(members):
                result = call_array_form(
                    self.code.leaf, crowd.host.world, crowd.rows(members), given
                )
                return self._masks(members, np.asarray(result))
        return crowd.walk.nobody, crowd.walk.nobody

    def _masks(self, members: Array, results: Array) -> Result:
        walk = self.crowd.walk
        if results.dtype == bool:
            return walk.nobody, walk.mask(members, np.full(len(members), results))
        statuses = [as_status(result) for result in results.ravel().tolist()]
        running, succeeded = (
            walk.mask(members, np.full(len(members), [status is wanted for status in statuses]))
            for wanted in (Status.RUNNING, Status.SUCCESS)
        )
        return running, succeeded


class Action(Node):
    """The leaf node that runs a user's function, generator or Behaviour for each agent in turn."""

    def run(self, mask: Array) -> Result:
        self.displace(mask)
        crowd, members = self.crowd, mask.nonzero()[0]
        calls, listed = crowd.calls.setdefault(self.spec.path, {}), members.tolist()

        starting = (~self.running.take(members)).tolist()

        def step(index: int) -> Any:
            context = crowd.context(listed[index])
            context.starting = starting[index]
            if context.id not in calls:
                calls[context.id] = new_call(self.code, context)
            calls[context.id].code = self.code
            return calls[context.id].step()

        statuses = crowd.for_each(members, self.blame, step)
        running, succeeded = (
            crowd.walk.mask(members, np.array([status is wanted for status in statuses]))
            for wanted in (Status.RUNNING, Status.SUCCESS)
        )
        return running, succeeded

    def forget(self, mask: Array) -> None:
        crowd, calls = self.crowd, self.crowd.calls.get(self.spec.path, {})
        for member in mask.nonzero()[0].tolist():
            call = calls.get(crowd.context(member).id)
            with crowd.failing_together(np.array([member]), self.blame):
                if call is not None:
                    call.close()

    def shut_down(self, ids: list[int] | None = None) -> list[TickError]:
        """Drops these agents' calls, or all, once they have been closed."""
        calls, errors = self.crowd.calls.get(self.spec.path, {}), []
        for call in [calls.pop(id) for id in (list(calls) if ids is None else ids) if id in calls]:
            try:
                call.shut_down()
            except Exception as error:
                errors.append(tick_error(error, self.code.agent, self.spec.index, call.context))
        return errors
