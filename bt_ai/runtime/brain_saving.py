"""A lone Brain's snapshot."""

from __future__ import annotations

import copy
from typing import Any

from bt_ai.plain import Convert, from_plain, plain_values
from bt_ai.runtime import snapshots
from bt_ai.runtime.instance import TreeInstance
from bt_ai.runtime.standalone_host import StandaloneHost, rounded
from bt_ai.runtime.state import adapt, check_fit, nodes_from_plain, nodes_to_plain
from bt_ai.runtime.state_transfer import gather, scatter
from bt_ai.runtime.trace import Trace

_ADVICE = " Pass encode= to snapshot."


def snapshot(
    instance: TreeInstance, host: StandaloneHost, branch: str | None, encode: Convert | None
) -> dict[str, Any]:
    clock, spec = host.clock, instance.program.spec
    return snapshots.envelope("brain") | {
        "agent": spec.name,
        "tree": dict(instance.program.outline),
        "clock": [clock.seed, clock.tick, float(clock.dt), host.elapsed, host.lost],
        "nodes": nodes_to_plain(gather([instance])),
        "branch": branch,
        "trace": instance.trace.to_plain(spec.nodes),
        "blackboard": plain_values(instance.blackboard, encode, _ADVICE),
        "params": plain_values(host.params, encode, _ADVICE),
        "shared": plain_values(host.shared, encode, _ADVICE),
    }


def restore(
    instance: TreeInstance, host: StandaloneHost, data: Any, decode: Convert | None, strict: bool
) -> None:
    """Changes nothing unless all of it can be read."""
    clock, spec = host.clock, instance.program.spec
    with snapshots.reading(data, "brain"):
        if strict:
            check_fit(data["tree"], spec.nodes, spec.name)
        seed, tick = map(int, data["clock"][:2])
        dt, elapsed, lost = map(float, data["clock"][2:])
        states = adapt(nodes_from_plain(data["nodes"]), data["tree"], spec.nodes)
        if any(id for s in states.values() for id in (*s.running, *s.marked, *s.valued)):
            raise ValueError("it holds another agent's state")
        trace = Trace.from_plain(data["trace"], spec.nodes)
        blackboard, params, shared = (
            {key: from_plain(value, decode=decode) for key, value in data[part].items()}
            for part in ("blackboard", "params", "shared")
        )
        branches = [spec.nodes[child].name for child in spec.nodes[0].children]
        branch = branches.index(data["branch"]) if data["branch"] in branches else -1
    instance.stop()
    clock.seed, clock.tick, clock.dt, clock.time = seed, tick, dt, rounded(elapsed)
    host.elapsed, host.lost = elapsed, lost
    instance.blackboard.clear()
    instance.blackboard.update(copy.deepcopy(dict(spec.blackboard)) | blackboard)
    host.params.update({name: params[name] for name in params.keys() & spec.params.keys()})
    host.shared.update(shared)
    host.events[:] = [event for event in host.events if event.tick <= tick]
    scatter([instance], states)
    instance.trace, instance.branch = trace, branch
