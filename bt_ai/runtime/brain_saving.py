"""Takes and restores the snapshot of a lone Brain, and a brain's own part of a Group's."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import Any

from bt_ai.language.agent.spec import branch_indices
from bt_ai.plain import Convert, from_plain, plain_values
from bt_ai.runtime import snapshots
from bt_ai.runtime.messages import Message
from bt_ai.runtime.standalone_host import Posted, StandaloneHost
from bt_ai.runtime.state import (
    adapt,
    check_fit,
    file_params,
    following_params,
    inbox_from_plain,
    inbox_to_plain,
    nodes_from_plain,
    nodes_to_plain,
    restored_params,
)
from bt_ai.runtime.state_transfer import gather, scatter
from bt_ai.runtime.trace import Trace
from bt_ai.runtime.values import owned

_ADVICE = " Pass encode= to snapshot."


class Codec:
    """Turns values into plain data with the user's `encode`, or back with the user's `decode`."""

    def __init__(self, agent: Any, convert: Convert | None) -> None:
        self._agent, self._convert = agent, convert

    def plain_values(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return plain_values(values, self._convert, _ADVICE)

    def read_value(self, data: Any) -> Any:
        return from_plain(data, decode=self._convert)

    def read_values(self, data: Mapping[str, Any]) -> dict[str, Any]:
        return {key: self.read_value(value) for key, value in data.items()}

    def plain(self, value: Any) -> Any:
        """For messages and locals. The agent itself, as a sender, needs no `encode`."""
        if isinstance(value, list):
            return [self.plain(item) for item in value]
        if value is self._agent and value is not None:
            return {"self": True}
        return {"value": self.plain_values({"message": value})["message"]}

    def read(self, saved: Any) -> Any:
        if isinstance(saved, list):
            return [self.read(item) for item in saved]
        return self._agent if "self" in saved else self.read_value(saved["value"])


def snapshot(host: StandaloneHost, encode: Convert | None) -> dict[str, Any]:
    codec = Codec(host.instance.agent, encode)
    return snapshots.envelope("brain", host.instance.program.spec.sources) | {
        "tree": dict(host.instance.program.outline),
        "clock": host.clock.to_plain(),
        **own_state(host, codec),
        "shared": codec.plain_values(host.shared),
    }


def restore(host: StandaloneHost, data: Any, decode: Convert | None, strict: bool) -> None:
    """Changes nothing unless all of it can be read."""
    codec = Codec(host.instance.agent, decode)
    with snapshots.reading(data, "brain"):
        apply = read_own_state(host, data, data["tree"], 0, codec, strict)
        clock, shared = host.clock.read(data["clock"]), codec.read_values(data["shared"])
    host.instance.abandon()
    host.clock.set(clock)
    host.shared.update(shared)
    apply()


def own_state(host: StandaloneHost, codec: Codec) -> dict[str, Any]:
    """All but what a Group's brains have in common."""
    instance = host.instance
    spec = instance.program.spec
    return {
        "agent": spec.name,
        "nodes": nodes_to_plain(gather([instance])),
        "branch": instance.owner.branch,
        "trace": instance.trace.to_plain(spec.nodes),
        "blackboard": codec.plain_values(instance.blackboard),
        "locals": {key: codec.plain(value) for key, value in instance.locals.items()},
        "inbox": inbox_to_plain(instance.inbox.waiting, codec.plain),
        "unread": [codec.plain(list(message)) for message in instance.inbox.unread],
        "posted": [
            [*each[:3], repr(float(each.due)), each.in_ticks, codec.plain(list(each.message))]
            for each in host.posted
        ],
        "params": codec.plain_values(host.params),
        "file_params": file_params(spec.params, host.overridden),
    }


def read_own_state(
    host: StandaloneHost, data: Any, outline: Mapping[str, str], id: int, codec: Codec, strict: bool
) -> Callable[[], None]:
    """Changes nothing. What it returns is called once the tree is stopped and the clock is set."""
    instance = host.instance
    spec, listeners = instance.program.spec, instance.program.listeners
    if strict:
        check_fit(outline, spec.nodes, spec.name)
    states = adapt(nodes_from_plain(data["nodes"], outline), outline, spec.nodes)
    if any(each != id for state in states.values() for ids in state.ids() for each in ids):
        raise ValueError("it holds another agent's state")
    trace = Trace.from_plain(data["trace"], spec.nodes)
    blackboard, following = codec.read_values(data["blackboard"]), following_params(data)
    params = restored_params(codec.read_values(data["params"]), following, spec.params)
    overridden = params.keys() - data.get("file_params", {}).keys()
    variables = {key: codec.read(value) for key, value in data.get("locals", {}).items()}
    waiting = inbox_from_plain(data.get("inbox", ()), codec.read)
    waiting = [each for each in waiting if each.message.name in listeners]
    unread = [Message(*codec.read(message)) for message in data.get("unread", ())]
    posted = [
        Posted(int(sent), int(by), int(node), float(due), bool(ticks), Message(*codec.read(what)))
        for sent, by, node, due, ticks, what in data.get("posted", ())
    ]
    names = [spec.nodes[child].name for child in branch_indices(spec.nodes)]
    branch = names.index(data["branch"]) if data["branch"] in names else -1

    def apply() -> None:
        instance.locals = {key: variables.get(key, owned(v)) for key, v in spec.locals.items()}
        instance.inbox.waiting, instance.inbox.unread, host.posted = waiting, unread, posted
        instance.blackboard.clear()
        instance.blackboard.update(copy.deepcopy(dict(spec.blackboard)) | blackboard)
        host.params.update(params)
        host.overridden = overridden
        host.events[:] = [event for event in host.events if event.tick <= host.clock.tick]
        scatter([instance], states)
        instance.trace, instance.branch = trace, branch

    return apply
