"""A three-way merge of lists, dicts and sets: one agent's changes into a shared value."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from bt_ai.plain import ABSENT, show
from bt_ai.runtime.values import owned

_Reads = Collection[tuple[int, Any]]
_KINDS = (list, dict, set, tuple)


class LostChangeError(Exception):
    """The error for two agents' changes to one shared value that cannot both be made.

    Its text says what the other one did.
    """


def is_same(a: Any, b: Any) -> bool:
    try:
        return a is b or bool(a == b)
    except (ValueError, RecursionError):  # two different arrays, or a list inside itself
        return False


def refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(contents)


def merge(real: Any, base: Any, changed: Any, reads: _Reads) -> None:
    """Does to `real` what made `changed` of `base`. `reads` has (id of a dict, key looked up)."""
    kind = _kind(changed)
    if _kind(real) is not kind:
        raise LostChangeError("another replaced it")
    if kind is set:
        real -= base - changed
        real |= changed - base
    elif kind is dict:
        _merge_dicts(real, base, changed, reads)
    elif kind is list:
        _merge_lists(real, base, changed, reads)
    elif len(real) == len(base):
        for now, old, new in zip(real, base, changed, strict=True):
            if not is_same(old, new):
                merge(now, old, new, reads)
    else:
        raise LostChangeError("another replaced it")


def _kind(value: Any) -> type | None:
    return next((kind for kind in _KINDS if isinstance(value, kind)), None)


def _item(now: Any, old: Any, new: Any, was_read: bool, name: str, reads: _Reads) -> Any:
    """What an item becomes that one agent changed from `old` to `new`, and that is `now`."""
    kind = _kind(new)
    if kind not in (None, tuple) and _kind(now) is kind and (old is ABSENT or _kind(old) is kind):
        if is_same(now, old):  # in place, since its owner may hold it
            refill(now, owned(new))
        elif was_read:
            merge(now, type(now)() if old is ABSENT else old, new, reads)
        return now
    if is_same(now, old):
        return owned(new)
    if was_read and (type(new) in (int, float) or not is_same(now, new)):
        raise LostChangeError(f"another changed its item {name} too")
    return now  # as for a whole key, the lowest id wins


def _merge_dicts(real: dict[Any, Any], base: Any, changed: Any, reads: _Reads) -> None:
    present = changed.keys()  # asking the dict itself would count as a read
    for key in [*(key for key in base if key not in present), *changed]:
        old, new = base.get(key, ABSENT), dict.get(changed, key, ABSENT)
        if not is_same(old, new):
            was_read = (id(changed), key) in reads
            if new is ABSENT and was_read and key not in real:
                raise LostChangeError(f"another took its item {show(key)} too")
            real[key] = _item(real.get(key, ABSENT), old, new, was_read, show(key), reads)
            if real[key] is ABSENT:
                del real[key]


def _merge_lists(real: list[Any], base: list[Any], changed: list[Any], reads: _Reads) -> None:
    if is_same(changed[: len(base)], base):
        real += owned(changed[len(base) :])
        return
    if is_same(real, base):
        real[:] = owned(changed)
        return
    added, kept = _matched(base, changed)
    if len(base) == len(changed) <= len(real) and added.isdisjoint(kept) and kept == sorted(kept):
        for place, (old, new) in enumerate(zip(base, changed, strict=True)):
            if not is_same(old, new):
                if _kind(new) and len(real) != len(base) and not is_same(real[place], old):
                    raise LostChangeError(f"another moved or changed its item {place}")
                real[place] = _item(real[place], old, new, True, str(place), reads)
        return
    if kept != sorted(kept):
        raise LostChangeError("it changed the order, and another changed the list too")
    others, still = _matched(base, real)
    for place in sorted(set(range(len(base))) - set(kept) - set(still)):
        raise LostChangeError(f"another took {show(base[place])} too")
    origins, staying = iter(still), set(kept)
    merged = [item for n, item in enumerate(real) if n in others or next(origins) in staying]
    for place in sorted(added):
        is_last = place - sum(other < place for other in added) == len(kept)
        merged.insert(len(merged) if is_last else place, owned(changed[place]))
    real[:] = merged


def _matched(base: list[Any], changed: list[Any]) -> tuple[set[int], list[int]]:
    """The places of the new items in `changed`; and for each other, its place in `base`."""
    pairs = enumerate(zip(base, changed, strict=True)) if len(base) == len(changed) else ()
    unmoved = {place for place, (old, new) in pairs if is_same(old, new)}
    left = {place: old for place, old in enumerate(base) if place not in unmoved}
    added, kept = set(), []
    for place, item in enumerate(changed):
        alike = (n for n, old in left.items() if is_same(old, item))
        if (origin := place if place in unmoved else next(alike, None)) is None:
            added.add(place)
        else:
            kept.append(origin)
            left.pop(origin, None)
    return added, kept
