"""Telling when a tick of the whole game is over, where the game ticks its trees one by one."""

from __future__ import annotations

from collections.abc import Sequence

from bt_ai.capture.tree_adapter import TreeAdapter


class FrameBoundary:
    """Detects the end of a frame in a game that ticks its trees one by one.

    A frame ends when the last tree has been ticked, or just before one is ticked again.
    """

    def __init__(self) -> None:
        self.awaited: set[TreeAdapter] = set()
        """Those still to be ticked in the frame that is open. Empty if none is open."""
        self._expected: set[TreeAdapter] = set()
        """Those that were awaited when it opened, and those that have been ticked unawaited."""
        self._idle: set[TreeAdapter] = set()
        """They missed a frame, and are not waited for until they have been ticked again."""

    def is_repeat(self, adapter: TreeAdapter) -> bool:
        """Whether the frame that is open ended before this tick. If so, it is now closed."""
        if not self.awaited or adapter in self.awaited or adapter not in self._expected:
            return False
        self._idle |= self.awaited
        self.awaited = set()
        return True

    def open(self, first: TreeAdapter, adapters: Sequence[TreeAdapter]) -> None:
        # Those ahead of it in the game's own order have had their turn, as when a debugger
        # comes in mid-frame, unless their counts show that the game goes in another order.
        place = adapters.index(first)
        behind = (other for other in adapters[:place] if other.ticks == first.ticks - 1)
        if self._idle:
            self._idle.intersection_update(adapters)
        self.awaited = {*adapters[place:], *behind} - self._idle
        self._expected = set(self.awaited)

    def note(self, adapter: TreeAdapter, *, ends_it: bool) -> bool:
        """Whether this tick ends the frame."""
        self._expected.add(adapter)
        self.awaited.discard(adapter)
        self._idle.discard(adapter)
        if ends_it:
            self.awaited = set()
        return not self.awaited
