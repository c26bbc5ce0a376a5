"""When a tick is over, in a game that ticks its trees for itself, one by one."""

from __future__ import annotations

from collections.abc import Sequence

from bt_ai.link.tree_adapter import TreeAdapter


class FrameBoundary:
    """A round ends when the last member has been ticked, or just before one is ticked again."""

    def __init__(self) -> None:
        self._ticked: set[TreeAdapter] = set()
        self._awaited: set[TreeAdapter] = set()
        self._idle: set[TreeAdapter] = set()
        """They missed a round, and are not waited for until they have been ticked again."""

    @property
    def is_open(self) -> bool:
        return bool(self._ticked)

    def is_repeat(self, member: TreeAdapter) -> bool:
        """Whether the round that is open ended before this tick. If so, it is now closed."""
        if member not in self._ticked:
            return False
        self._idle |= self._awaited
        self._ticked = set()
        return True

    def note(self, member: TreeAdapter, members: Sequence[TreeAdapter], *, ends_it: bool) -> bool:
        """Whether this tick ends the round. `members` matter only if it starts one."""
        if not self._ticked:
            # Those ahead of it in the game's own order have had their turn, as when a debugger
            # comes in mid-frame, unless their counts show that the game goes in another order.
            place = members.index(member)
            behind = (other for other in members[:place] if other.ticks == member.ticks - 1)
            self._idle.intersection_update(members)
            self._awaited = {*members[place:], *behind} - self._idle
        self._ticked.add(member)
        self._awaited.discard(member)
        self._idle.discard(member)
        if ends_it or not self._awaited:
            self._ticked = set()
        return not self._ticked
