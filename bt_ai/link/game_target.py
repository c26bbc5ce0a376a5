"""The host of trees that a game ticks for itself: brains, and hand-written py_trees trees."""

from __future__ import annotations

import copy
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.trees import BehaviourTree

from bt_ai.errors import UsageError
from bt_ai.frames.frame import Frame
from bt_ai.language.diagnostics import suggest
from bt_ai.link.brain_adapter import BrainAdapter
from bt_ai.link.frame_boundary import FrameBoundary
from bt_ai.link.framing import Framer
from bt_ai.link.host import NO_HOST_CAN, Deliver
from bt_ai.link.places import Scenery
from bt_ai.link.py_trees_adapter import PyTreesAdapter
from bt_ai.link.tree_adapter import TreeAdapter
from bt_ai.plain import show
from bt_ai.runtime.brain import Brain, tree_of
from bt_ai.runtime.node import Node
from bt_ai.session.commands import Ability, Edit, Force, SetParam, SetValue

_OWN_WORLD = "The game has a world of its own, which the debugger can only watch."
_HANDWRITTEN: Mapping[Ability, str] = {
    "force": "A hand-written node may rely on its own initialise(), so its result is not forced.",
    "reload": "A hand-written tree has no file to read again.",
}


def tickable(item: Any) -> Brain | BehaviourTree | Behaviour | None:
    """The item itself, or else what it has as its `brain`."""
    for candidate in (item, getattr(item, "brain", None)):
        if isinstance(candidate, Node) and candidate.parent is None:
            candidate = candidate.instance.owner  # a brain's root stands for the brain
        if isinstance(candidate, Brain | BehaviourTree | Behaviour):
            return candidate
    return None


def items_of(served: Collection[Any]) -> list[Any]:
    return list(served.values() if isinstance(served, Mapping) else served)


class GameTarget:
    run = None

    def __init__(self, served: Collection[Any], scenery: Scenery, deliver: Deliver) -> None:
        self.watched: set[int] = set()
        self._served, self._deliver = served, deliver
        self._members: dict[int, TreeAdapter] = {}
        """By the id() of the tree, in the game's own order."""
        self._last_id = 0
        self._is_released = False
        # A game may tick its trees in several threads. All of them wait here while it is paused.
        self._lock = threading.RLock()
        self._is_delivering = False
        self._rounds = FrameBoundary()
        self._framer = Framer(scenery)

    @property
    def cannot(self) -> Mapping[Ability, str]:
        members = self._members.values()
        is_handwritten = members and all(isinstance(member, PyTreesAdapter) for member in members)
        own: dict[Ability, str] = {"move": _OWN_WORLD, "spawn": _OWN_WORLD, "play": _OWN_WORLD}
        return {**NO_HOST_CAN, **own, **(_HANDWRITTEN if is_handwritten else {})}

    def follow(self) -> None:
        with self._unless_busy() as is_free:
            if is_free:
                self._roll_call()

    @contextmanager
    def _unless_busy(self) -> Iterator[bool]:
        """The link's thread must not wait for a game that is itself waiting for a command."""
        is_free = self._lock.acquire(blocking=False)
        try:
            yield is_free
        finally:
            if is_free:
                self._lock.release()

    def release(self) -> None:
        self._is_released = True
        self.follow()

    def _roll_call(self) -> None:
        try:
            items = () if self._is_released else items_of(self._served)
            trees = [(item, tickable(item)) for item in items]
        except Exception:  # the game's thread is changing the collection; the next call will do
            return
        members: dict[int, TreeAdapter] = {}
        for item, tree in trees:
            member = self._members.get(id(tree)) or members.get(id(tree))
            if member is None and tree is not None:
                self._last_id += 1
                if isinstance(tree, Brain):
                    member = BrainAdapter(self._last_id, tree, self._ticked)
                else:
                    member = PyTreesAdapter(self._last_id, tree, item, self._ticked)
            if member is not None:
                member.hook()
                members[id(tree)] = member
                member.is_alone = len(trees) == 1
        for key in self._members.keys() - members.keys():
            self._members[key].unhook()
        self._members = members

    def _ticked(self, member: TreeAdapter) -> None:
        with self._lock:
            if not self._is_released and not self._is_delivering:
                self._count(member)
            if self._is_released:  # the link's thread may have found us busy
                self._roll_call()

    def _count(self, member: TreeAdapter) -> None:
        if self._rounds.is_repeat(member):
            self._end_round()
        members: list[TreeAdapter] = []
        if not self._rounds.is_open:
            self._roll_call()
            members = list(self._members.values())
            if member not in members:
                return
        has_failed = self._framer.sight(member)
        if self._rounds.note(member, members, ends_it=has_failed):
            self._end_round()

    def _end_round(self) -> None:
        self._roll_call()
        self._is_delivering = True
        try:
            self._deliver(lambda: self._framer.frame(list(self._members.values()), self.watched))
        finally:
            self._is_delivering = False

    def outline(self) -> Frame | None:
        with self._unless_busy() as is_free:
            return self._framer.outline(list(self._members.values())) if is_free else None

    def retake(self, frame: Frame) -> Frame:
        return self._framer.retake(frame, self.watched)

    def edit(self, edit: Edit) -> str:
        members = self._members.values()
        if isinstance(edit, SetParam):
            tuned = [m.params for m in members if self._framer.archetype_name(m) == edit.archetype]
            if any(_is_number(p.get(edit.name)) and not _is_number(edit.value) for p in tuned):
                raise UsageError(f"'{edit.name}' cannot be {show(edit.value)}. Give it a number.")
            _assign(tuned, edit.name, edit.value, f"param of '{edit.archetype}'")
            return f"set {edit.archetype}.{edit.name} to {show(edit.value)}"
        if isinstance(edit, SetValue) and not edit.agent:
            _assign([member.shared for member in members], edit.key, edit.value, "shared key")
            return f"set shared.{edit.key} to {show(edit.value)}"
        if not isinstance(edit, SetValue | Force):
            raise UsageError(_OWN_WORLD)
        member = next((member for member in members if member.id == edit.agent), None)
        if member is None:
            raise UsageError(f"there is no agent {edit.agent} in the game now")
        who = f"{self._framer.archetype_name(member)} {member.id}"
        if isinstance(edit, SetValue):
            member.write(edit.key, edit.value)
            return f"set {edit.key} of {who} to {show(edit.value)}"
        if not isinstance(member, BrainAdapter):
            raise UsageError(_HANDWRITTEN["force"])
        member.force(edit.path, Status[edit.result.upper()] if edit.result else None)
        return (
            f"forced {edit.path} of {who} to {edit.result}" if edit.result else f"freed {edit.path}"
        )

    def reload(self) -> None:
        for tree in {
            tree_of(m.brain) for m in self._members.values() if isinstance(m, BrainAdapter)
        }:
            tree.refresh()
            if tree.error is not None:
                raise tree.error


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and value == value


def _assign(holders: list[Any], key: str, value: Any, what: str) -> None:
    known = [name for holder in holders for name in holder]
    if key not in known:
        raise UsageError(f"'{key}' is no {what}. {suggest(key, known)}")
    for holder in holders:
        if key in holder:
            holder[key] = copy.deepcopy(value)
