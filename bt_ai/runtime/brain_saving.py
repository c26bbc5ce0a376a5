"""Takes and restores the snapshot of a lone Brain."""

from __future__ import annotations

import copy
from typing import Any

from bt_ai.language.agent.spec import branch_indices
from bt_ai.plain import Convert, from_plain, plain_values
from bt_ai.runtime import snapshots
from bt_ai.runtime.instance import TreeInstance
from bt_ai.runtime.messages import Message
from bt_ai.runtime.standalone_host import Posted, StandaloneHost, rounded
from bt_ai.runtime.state import (
    adapt,
    check_fit,
    inbox_from_plain,
    inbox_to_plain,
    nodes_from_plain,
    nodes_to_plain,
)
from bt_ai.runtime.state_transfer import gather, scatter
from bt_ai.runtime.trace import Trace
from bt_ai.runtime.values import owned

_ADVICE = " Pass encode= to snapshot."


def snapshot(
    instance: TreeInstance, host: StandaloneHost, branch: str | None, encode: Convert | None
) -> dict[str, Any]:
    clock, spec = host.clock, instance.program.spec

    def plain(value: Any) -> Any:
        """The agent itself, as a message's sender, needs no `encode`."""
        if isinstance(value, list):
            return [plain(item) for item in value]
        is_own = value is instance.agent and value is not None
        return (
            {"self": True}
            if is_own
            else {"value": plain_values({"message": value}, encode, _ADVICE)["message"]}
        )

    return snapshots.envelope("brain") | {
        "agent": spec.name,
        "tree": dict(instance.program.outline),
        "clock": [clock.seed, clock.tick, float(clock.dt), host.elapsed, host.lost],
        "nodes": nodes_to_plain(gather([instance])),
        "branch": branch,
        "trace": instance.trace.to_plain(spec.nodes),
        "blackboard": plain_values(instance.blackboard, encode, _ADVICE),
        "locals": {key: plain(value) for key, value in instance.locals.items()},
        "inbox": inbox_to_plain(instance.inbox.waiting, plain),
        "posted": [
            [*map(repr, each[:3]), each.in_ticks, plain(list(each.message))] for each in host.posted
        ],
        "params": plain_values(host.params, encode, _ADVICE),
        "shared": plain_values(host.shared, encode, _ADVICE),
    }


def restore(
    instance: TreeInstance, host: StandaloneHost, data: Any, decode: Convert | None, strict: bool
) -> None:
    """Changes nothing unless all of it can be read."""
    clock, spec = host.clock, instance.program.spec

    def read(saved: Any) -> Any:
        if isinstance(saved, list):
            return [read(item) for item in saved]
        return instance.agent if "self" in saved else from_plain(saved["value"], decode=decode)

    with snapshots.reading(data, "brain"):
        if strict:
            check_fit(data["tree"], spec.nodes, spec.name)
        seed, tick = map(int, data["clock"][:2])
        dt, elapsed, lost = map(float, data["clock"][2:])
        states = adapt(nodes_from_plain(data["nodes"], data["tree"]), data["tree"], spec.nodes)
        if any(id for state in states.values() for ids in state.ids() for id in ids):
            raise ValueError("it holds another agent's state")
        trace = Trace.from_plain(data["trace"], spec.nodes)
        blackboard, params, shared = (
            {key: from_plain(value, decode=decode) for key, value in data[part].items()}
            for part in ("blackboard", "params", "shared")
        )
        variables = {key: read(value) for key, value in data.get("locals", {}).items()}
        waiting = inbox_from_plain(data.get("inbox", ()), read)
        posted = [
            Posted(int(sent), int(node), float(due), bool(in_ticks), Message(*read(message)))
            for sent, node, due, in_ticks, message in data.get("posted", ())
        ]
        names = [spec.nodes[child].name for child in branch_indices(spec.nodes)]
        branch = names.index(data["branch"]) if data["branch"] in names else -1
        waiting = [each for each in waiting if each.message.name in instance.program.listeners]
    instance.abandon()
    instance.locals = {key: variables.get(key, owned(value)) for key, value in spec.locals.items()}
    instance.inbox.waiting, host.posted = waiting, posted
    clock.seed, clock.tick, clock.dt, clock.time = seed, tick, dt, rounded(elapsed)
    host.elapsed, host.lost = elapsed, lost
    instance.blackboard.clear()
    instance.blackboard.update(copy.deepcopy(dict(spec.blackboard)) | blackboard)
    host.params.update({name: params[name] for name in params.keys() & spec.params.keys()})
    host.shared.update(shared)
    host.events[:] = [event for event in host.events if event.tick <= tick]
    scatter([instance], states)
    instance.trace, instance.branch = trace, branch
