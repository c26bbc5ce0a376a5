"""Leaves' own copies of lists, dicts and sets that are shared or another agent's.

A leaf changes its copy freely. After all have thought, the changes are merged into the real value.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from bt_ai.errors import TickError
from bt_ai.runtime.values import lent, owned
from bt_ai.simulation.merging import LostChangeError, is_same, merge, refill


class Source(NamedTuple):
    """The owner and key of a list, dict or set of which a leaf has been lent a copy."""

    owner: int
    """An entity's id, or 0 for the shared blackboard."""
    key: str
    name: str
    """The owner, as an error calls it."""
    find: Callable[[], Mapping[str, Any]]


class _Draft:
    """A copy, what it was copied from, and the agent who had it last."""

    def __init__(self, source: Source, base: Any, asker: int) -> None:
        self.source, self.base, self.asker = source, base, asker
        self.reads: set[tuple[int, Any]] = set()
        """The items of dicts that have been looked up, by the dict's id and the key."""
        self.value = lent(base, self.reads)


class Drafts:
    """The copies of shared lists, dicts and sets that are lent to leaves in one tick.

    An unchanged one goes on to the next asker, as most only read.
    """

    def __init__(self) -> None:
        self._unchanged: dict[tuple[int, str], _Draft] = {}
        self._changed: dict[tuple[int, int, str], _Draft] = {}
        self.kept: list[tuple[_Draft, Any]] = []
        """Those that a leaf holds from an earlier tick, each with its real value."""

    def lend(
        self, owner: int, key: str, asker: int, value: Any, source: Callable[[], Source]
    ) -> Any:
        """The asker's copy of `value`, as it stood before anyone thought."""
        if self._changed and (own := self._changed.get((asker, owner, key))):
            return own.value
        draft = self._unchanged.get((owner, key))
        # An owner who has yet to think may change the value itself.
        base = draft.base if draft else owned(value) if owner else value
        if draft is not None and draft.asker != asker:
            if is_same(draft.value, draft.base):
                draft.asker = asker
                draft.reads.clear()
            else:
                self._changed[draft.asker, owner, key], draft = draft, None
        if draft is None:
            draft = self._unchanged[owner, key] = _Draft(source(), base, asker)
        return draft.value

    def settle(self, tick: int) -> list[TickError]:
        """Merges all changes in order of id, and brings the copies still held up to date."""
        if not (self._unchanged or self.kept):
            return []
        drafts = [draft for draft, real in self.kept if _real(draft) is real]
        drafts += [*self._changed.values(), *self._unchanged.values()]
        self.kept = []
        self.forget()
        drafts.sort(key=lambda draft: (draft.asker, draft.source[:2]))
        # All are compared before any is merged, since the base of a shared value is that value.
        changes = [(d, owned(d.base)) for d in drafts if not is_same(d.value, d.base)]
        errors = [error for change in changes if (error := _merged(*change, tick))]
        for draft in filter(_is_held, drafts):
            if type(real := _real(draft)) in (list, dict, set) and isinstance(
                draft.value, type(real)
            ):
                draft.base = owned(real)
                draft.reads.clear()
                refill(draft.value, lent(real, draft.reads))
                self.kept.append((draft, real))
        return errors

    def forget(self) -> None:
        self._unchanged.clear()
        self._changed.clear()


def _real(draft: _Draft) -> Any:
    return draft.source.find().get(draft.source.key)


def _is_held(draft: _Draft) -> bool:
    """Whether anything else, such as a generator's variable, still refers to the copy."""
    if type(draft.value) is tuple:
        return False
    reference, draft.value = weakref.ref(draft.value), None
    draft.value = reference()
    return draft.value is not None


def _merged(draft: _Draft, base: Any, tick: int) -> TickError | None:
    try:
        merge(_real(draft), base, draft.value, draft.reads)
    except LostChangeError as lost:
        return TickError(
            f"on tick {tick} a leaf of entity {draft.asker} changed '{draft.source.key}' of "
            f"{draft.source.name}, but {lost}, so one change is lost. Use 'add', 'send' or a slot.",
            entity=draft.asker,
            tick=tick,
        )
    return None
