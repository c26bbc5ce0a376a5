"""Who owns a value: copies for a new owner, and read-only copies for onlookers.

Lists, dicts and sets are copied, however deeply they are nested. Any other object, such as one of
the user's sprites, stands for itself and is never copied.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn

from bt_ai import limits
from bt_ai.declarations.vector import Vector
from bt_ai.errors import UsageError
from bt_ai.plain import ReadOnly


def _refuse(*arguments: object, **named: object) -> NoReturn:
    raise UsageError(
        "this value is shared or another agent's, so it is read-only while trees tick. "
        "Change a copy, such as list(value), or write it with 'set'"
    )


class _List(ReadOnly, list[Any]):
    """A list that refuses to be changed."""

    append = extend = insert = pop = remove = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse


class _Dict(ReadOnly, dict[Any, Any]):
    """A dict that refuses to be changed."""

    pop = popitem = clear = update = setdefault = __setitem__ = __delitem__ = __ior__ = _refuse


class _Set(ReadOnly, set[Any]):
    """A set that refuses to be changed."""

    add = discard = remove = pop = clear = update = _refuse
    difference_update = intersection_update = symmetric_difference_update = _refuse
    __ior__ = __iand__ = __isub__ = __ixor__ = _refuse


_PLAIN: dict[type, type] = {list: list, dict: dict, set: set, _List: list, _Dict: dict, _Set: set}
_READ_ONLY: dict[type, type] = {list: _List, dict: _Dict, set: _Set}
CONTAINERS = frozenset((*_PLAIN, tuple))
"""The types of value that may need copying."""
_COORDINATES = frozenset(((float, float), (int, float), (float, int)))


def owned(value: Any) -> Any:
    """A value for a new owner: a key, a message or a leaf. Changing it changes no other."""
    return _copied(value, _PLAIN, False, {}, 0) if type(value) in CONTAINERS else value


def owned_in_world(value: Any) -> Any:
    """As `owned`, with each point a Vector, whichever engine or sense it came from."""
    if type(value) is tuple and len(value) == 2 and type(value[0]) is type(value[1]) is float:
        return tuple.__new__(Vector, value)
    return _copied(value, _PLAIN, True, {}, 0) if type(value) in CONTAINERS else value


def read_only(value: Any) -> Any:
    """A copy that refuses to be changed, where a change to a plain copy would be lost unnoticed."""
    return _copied(value, _READ_ONLY, False, {}, 0) if type(value) in CONTAINERS else value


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
    """A read-only view that hands out each list, dict or set through `guard`."""

    def __init__(self, values: Mapping[str, Any], guard: Callable[[Any], Any]) -> None:
        self._values, self._guard = values, guard

    def __getitem__(self, key: str) -> Any:
        value = self._values[key]
        return self._guard(value) if type(value) in CONTAINERS else value

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))

    def copy(self) -> dict[str, Any]:
        return dict(self)
