"""A Group's slots, which limit how many agents may run a branch at once.

The rules are those of a simulation's; see simulation/slots.py.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from typing import Any, NamedTuple

from bt_ai.language.agent.spec import NodeSpec

HELD = -1


class SlotRequest(NamedTuple):
    """One agent's request for a slot, or its notice that it is still using it."""

    id: int
    node: NodeSpec
    limit: float
    in_use: bool
    per: Any


class SlotClaim(NamedTuple):
    """One agent's hold on a slot, or its place in the queue for it."""

    since: int
    """HELD, or the tick since which it has been asking."""
    per: Any
    key: Hashable


def key_of(value: Any) -> Hashable:
    """Equal where the values count as one. An object that cannot be hashed equals only itself."""
    if isinstance(value, list | tuple):
        return tuple(map(key_of, value))
    if isinstance(value, dict):
        return frozenset((name, key_of(item)) for name, item in value.items())
    try:
        hash(value)
    except TypeError:
        return SlotClaim, id(value)
    return value  # type: ignore[no-any-return]


class Slots:
    """The holders and queues of a Group's slots, each of which admits at most N agents.

    Those who have waited longest are let in first.
    """

    def __init__(self) -> None:
        self.claims: dict[str, dict[int, SlotClaim]] = {}
        """By the slot's name and the agent's id."""
        self.wishes: list[SlotRequest] = []
        self._counts: dict[str, Counter[Hashable]] = {}

    def is_held(self, name: str, id: int) -> bool:
        claims = self.claims.get(name)
        return claims is not None and id in claims and claims[id].since == HELD

    def holders(self, name: str, id: int, per: Any) -> int:
        """How many others hold or await the slot for a value."""
        claims, key = self.claims.get(name, {}), key_of(per)
        if name not in self._counts:
            self._counts[name] = Counter(claim.key for claim in claims.values())
        return self._counts[name][key] - (id in claims and claims[id].key == key)

    def cut_off(self, id: int, node: NodeSpec) -> None:
        """Drops what the agent now thinking has wished at or below an interrupted node."""
        wishes, place = self.wishes, len(self.wishes) - 1
        while place >= 0 and wishes[place].id == id:
            if node.index <= wishes[place].node.index < node.end:
                del wishes[place]
            place -= 1

    def release(self, id: int) -> None:
        for claims in self.claims.values():
            claims.pop(id, None)
        self._counts = {}

    def replace(self, claims: dict[str, dict[int, SlotClaim]]) -> None:
        self.claims, self.wishes, self._counts = claims, [], {}

    def settle(self, tick: int, resting: Collection[int]) -> None:
        """Those `resting` between thoughts keep what they have."""
        wished: dict[str, list[SlotRequest]] = {name: [] for name in self.claims}
        for wish in sorted(self.wishes, key=lambda wish: wish.node.index):
            wished.setdefault(wish.node.word, []).append(wish)
        settled = {
            name: _settled(self.claims.get(name, {}), wishes, tick, resting)
            for name, wishes in wished.items()
        }
        self.replace({name: claims for name, claims in settled.items() if claims})


def _settled(
    before: dict[int, SlotClaim], wishes: Iterable[SlotRequest], tick: int, resting: Collection[int]
) -> dict[int, SlotClaim]:
    claims = {id: claim for id, claim in before.items() if id in resting}
    limits: dict[int, float] = {}
    for id, _, limit, in_use, per in wishes:
        limits[id], earlier = limit, before.get(id)
        if in_use and earlier is not None:
            claims[id] = earlier
        elif id not in claims or claims[id].since != HELD:
            key, since = key_of(per), tick
            if earlier is not None and earlier.since != HELD and earlier.key == key:
                since = earlier.since
            claims[id] = SlotClaim(since, per, key)
    ahead = Counter(claim.key for claim in claims.values() if claim.since == HELD)
    # Those resting keep their place in the queue, under the limit that the others ask for.
    usual = max(limits.values(), default=0)
    for _, id in sorted((claim.since, id) for id, claim in claims.items() if claim.since != HELD):
        claim = claims[id]
        if ahead[claim.key] < limits.get(id, usual):
            claims[id] = claim._replace(since=HELD)
        ahead[claim.key] += 1
    return claims
