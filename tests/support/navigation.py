"""Small levels for tests of the navigation pack."""

import json

from support.worlds import simulate


def on_map(folder, plan, agents, legend="", more="", spawn="[]", **options):
    """Each agent stands on the capital of its name's first letter. D is a door, L a locked one."""
    marks = [f"{name[0].upper()}: {name}.yaml" for name in agents]
    marks += ["D: door", "L: {kind: door, body: {locked: true}}", "$: {kind: jewel}", legend]
    text = json.dumps("\n".join(plan.split()))
    scenario = f"map: {{tile: 40, plan: {text}, legend: {{{', '.join(marks)}}}}}\n{more}"
    files = {name: f"uses: [navigation]\n{rest}" for name, rest in agents.items()}
    return simulate(folder, files, scenario, spawn=spawn, rate=30, **options)


def once(*leaves):
    """A tree that tries some leaves in turn, emits `done` or `failed`, and then stands."""
    steps = f"{{sequence: [{', '.join(leaves)}, {{emit: done}}]}}"
    return f"tree: {{sequence: [{{selector: [{steps}, {{emit: failed}}]}}, idle]}}"


def outcome(sim, ticks=600):
    for _ in range(ticks):
        sim.step()
        for name in ("done", "failed"):
            if name in sim.metrics:
                return name
    return "running"
