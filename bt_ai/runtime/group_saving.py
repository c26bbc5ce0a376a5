"""Takes and restores the snapshot of a Group."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bt_ai import limits
from bt_ai.declarations.types import EntityRef
from bt_ai.errors import SnapshotError, TickError
from bt_ai.plain import Convert, from_plain
from bt_ai.runtime import brain_saving, snapshots
from bt_ai.runtime.group_host import GroupHost, GroupState
from bt_ai.runtime.group_slots import SlotClaim, key_of


class _MemberCodec(brain_saving.Codec):
    """Saves a member's agent, wherever it stands in a value, as its id."""

    def __init__(
        self, group: GroupState, convert: Convert | None, subjects: Mapping[int, Any]
    ) -> None:
        super().__init__(None, convert)
        self._members, self._subjects = group.members, subjects

    def plain_values(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return super().plain_values({key: self._marked(value, 0) for key, value in values.items()})

    def _marked(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in (int, float, str, bool) or value is None or depth > limits.VALUE_DEPTH:
            return value
        if kind in (list, tuple, set, frozenset):
            return kind(self._marked(item, depth + 1) for item in value)
        if kind is dict:
            return dict(self._marked(list(value.items()), depth))
        if hosts := self._members.hosts_of(value):
            return EntityRef(hosts[0].id, "agent" if value is hosts[0].subject else "brain")
        return None if self._members.has_departed(value) else value

    def read_value(self, data: Any) -> Any:
        return from_plain(data, self._member, self._convert)

    def _member(self, id: int, part: str) -> Any:
        host = self._subjects.get(id)
        return host and (host.instance.owner if part == "brain" else host.subject)


def snapshot(group: GroupState, last_id: int, encode: Convert | None) -> dict[str, Any]:
    codec, hosts = _MemberCodec(group, encode, {}), group.members.hosts.values()
    programs = list({host.instance.program: None for host in hosts})
    return snapshots.envelope("group") | {
        "clock": group.clock.to_plain(),
        "last_id": last_id,
        "shared": codec.plain_values(group.shared),
        "trees": [dict(program.outline) for program in programs],
        "slots": {
            name: [[id, claim.since, codec.plain(claim.per)] for id, claim in claims.items()]
            for name, claims in group.slots.claims.items()
        },
        "brains": [
            {
                "id": host.id,
                "tree": programs.index(host.instance.program),
                "think_every": host.think_every,
                "unspent": host.unspent,
                **brain_saving.own_state(host, codec),
            }
            for host in hosts
        ],
    }


def read(
    group: GroupState, data: Any, decode: Convert | None, strict: bool
) -> tuple[Callable[[], list[TickError]], int]:
    """Changes nothing. Returns what applies the snapshot, and the last id given before it."""
    with snapshots.reading(data, "group"):
        pairs = _matched(list(group.members.hosts.values()), data["brains"], strict)
        hosts = {int(saved["id"]): host for host, saved in pairs}
        if len(hosts) < len(pairs) or min(hosts, default=1) < 1:
            raise ValueError("its ids are not distinct numbers from 1 up")
        codec, clock = _MemberCodec(group, decode, hosts), group.clock.read(data["clock"])
        shared, last_id = codec.read_values(data["shared"]), int(data["last_id"])
        claims: dict[str, dict[int, SlotClaim]] = {name: {} for name in data["slots"]}
        for name, listed in data["slots"].items():
            for id, since, plain in (each for each in listed if each[0] in hosts):
                per = codec.read(plain)
                claims[name][int(id)] = SlotClaim(int(since), per, key_of(per))
        members = []
        for id, (host, saved) in zip(hosts, pairs, strict=True):
            every, outline = int(saved["think_every"]), data["trees"][saved["tree"]]
            if every < 1:
                raise ValueError("a think rate is out of range")
            own = brain_saving.read_own_state(host, saved, outline, id, codec, strict)
            members.append((host, id, every, float(saved["unspent"]), own))

    def apply() -> list[TickError]:
        errors = []
        for host, *_ in members:
            try:
                host.instance.abandon()
            except TickError as error:
                errors.append(error)
        group.clock.set(clock)
        for host, id, every, unspent, apply_own in members:
            host.id = host.instance.id = id
            host.think_every, host.unspent = every, unspent
            apply_own()
        others = [host for host in group.members.hosts.values() if hosts.get(host.id) is not host]
        group.members.put_in_order([*hosts.values(), *others])
        group.slots.replace(claims)
        group.shared.update(shared)
        group.events[:] = [event for event in group.events if event.tick <= group.clock.tick]
        return errors

    return apply, last_id


def _matched(
    hosts: Sequence[GroupHost], brains: Sequence[Any], strict: bool
) -> list[tuple[GroupHost, Any]]:
    """Each saved brain with its host: by id, or else in order, as after a game is loaded anew."""
    by_id = {(host.id, host.instance.program.spec.name): host for host in hosts}
    keys = [(saved["id"], saved["agent"]) for saved in brains]
    if set(keys) != by_id.keys() and [name for _, name in keys] == [name for _, name in by_id]:
        return list(zip(hosts, brains, strict=True))
    if strict and (odd := [key for key in (*keys, *by_id) if (key in keys) != (key in by_id)]):
        (id, name), fix = odd[0], "To restore those that it has, pass strict=False."
        lacking = "group" if odd[0] in keys else "snapshot"
        raise SnapshotError(
            f"the snapshot has {len(brains)} brains and the group {len(hosts)}, and the {lacking} "
            f"has no {name} with id {id}. Add the same agents before restoring. {fix}"
        )
    return [(by_id[key], saved) for key, saved in zip(keys, brains, strict=True) if key in by_id]
