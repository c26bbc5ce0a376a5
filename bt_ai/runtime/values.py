"""Copying of blackboard values: for a new owner, or to lend to another agent's leaf.

Lists, dicts and sets are copied, however deeply they are nested. Any other object, such as one of
the user's sprites, stands for itself and is never copied.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from bt_ai import limits
from bt_ai.declarations.vector import Vector
from bt_ai.plain import Lent


class _List(Lent, list[Any]):
    """A copy of a list, lent to another agent's leaf.

    Unlike a plain list, it can be referred to weakly.
    """


class _Set(Lent, set[Any]):
    """A copy of a set, lent to another agent's leaf."""


class _Dict(Lent, dict[Any, Any]):
    """A copy of a dict, lent to another agent's leaf.

    It notes which keys are looked up, which tells `counts[key] += 1` from `counts[key] = 1`.
    """

    reads: set[tuple[int, Any]]

    def __getitem__(self, key: Any) -> Any:
        self.reads.add((id(self), key))
        return dict.__getitem__(self, key)

    def __contains__(self, key: Any) -> bool:
        self.reads.add((id(self), key))
        return dict.__contains__(self, key)

    def get(self, key: Any, default: Any = None, /) -> Any:
        self.reads.add((id(self), key))
        return dict.get(self, key, default)

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        self.reads.add((id(self), key))
        return dict.setdefault(self, key, default)

    def pop(self, key: Any, /, *default: Any) -> Any:
        self.reads.add((id(self), key))
        return dict.pop(self, key, *default)


_PLAIN: dict[type, type] = {list: list, dict: dict, set: set, _List: list, _Dict: dict, _Set: set}
_LENT_TYPES: dict[type, type] = {list: _List, dict: _Dict, set: _Set}
_LENT = {kind: _LENT_TYPES[plain] for kind, plain in _PLAIN.items()}
CONTAINERS = frozenset((*_PLAIN, tuple))
"""The types of value that may need copying."""
_COORDINATES = frozenset(((float, float), (int, float), (float, int)))


def owned(value: Any) -> Any:
    """A value for a new owner: a key, a message or a leaf. Changing it changes no other."""
    if type(value) is list and CONTAINERS.isdisjoint(map(type, value)):
        return value.copy()
    return _copied(value, _PLAIN, False, {}, 0) if type(value) in CONTAINERS else value


def owned_in_world(value: Any) -> Any:
    """As `owned`, with each point a Vector, whichever engine or sense it came from."""
    if type(value) is tuple and len(value) == 2 and type(value[0]) is type(value[1]) is float:
        return tuple.__new__(Vector, value)
    return _copied(value, _PLAIN, True, {}, 0) if type(value) in CONTAINERS else value


def lent(value: Any, reads: set[tuple[int, Any]]) -> Any:
    """A copy, whose dicts note in `reads` their id and each key that is looked up."""
    copies: dict[int, Any] = {}
    whole = _copied(value, _LENT, False, copies, 0)
    for each in copies.values():
        if type(each) is _Dict:
            each.reads = reads
    return whole


def _copied(
    value: Any, types: Mapping[type, type], vectors: bool, copies: dict[int, Any], depth: int
) -> Any:
    """`copies` keeps a value that holds one list many times, or itself, from blowing up."""
    kind = type(value)
    if id(value) in copies or depth > limits.VALUE_DEPTH:
        return copies.get(id(value), value)
    if vectors and kind is tuple and len(value) == 2 and tuple(map(type, value)) in _COORDINATES:
        return Vector(float(value[0]), float(value[1]))
    items = value.values() if isinstance(value, dict) else value
    if not isinstance(value, set) and not CONTAINERS.isdisjoint(map(type, items)):
        items = [
            _copied(item, types, vectors, copies, depth + 1) if type(item) in CONTAINERS else item
            for item in items
        ]
    contents = zip(value, items, strict=True) if isinstance(value, dict) else items
    copies[id(value)] = types.get(kind, kind)(contents)
    return copies[id(value)]


class GuardedMapping(Mapping[str, Any]):
    """A read-only view that hands out each list, dict or set through `guard`, with its key."""

    def __init__(self, values: Mapping[str, Any], guard: Callable[[str, Any], Any]) -> None:
        self._values, self._guard = values, guard

    def __getitem__(self, key: str) -> Any:
        value = self._values[key]
        return self._guard(key, value) if type(value) in CONTAINERS else value

    def __setitem__(self, key: str, value: Any) -> None:
        raise TypeError(
            f"a leaf cannot assign '{key}' here, as other agents read it too. Write it to "
            "agent.blackboard, and have the tree share it with 'set: {shared.NAME: KEY}'."
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))

    def copy(self) -> dict[str, Any]:
        return dict(self)
