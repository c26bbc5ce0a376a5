"""Gathers the findings of many runs by cause, and says what usually cures each."""

from __future__ import annotations

import json
from dataclasses import dataclass
from itertools import accumulate

from bt_ai.misbehaviour.findings import CHECKS, NEVER, SLEEP, Incident
from bt_ai.sweep.rows import Results

_CURES = {
    "stuck": "Go round walls with 'go_to'. If other bodies bar the way, give up after a 'timeout'.",
    "dither": "Give the branch an 'if' that is tighter than its 'while', or a 'commit'.",
    "jitter": "Give the body a 'turn_smoothing' of about 0.25 seconds. If it circles a target or "
    "flips between two, use 'arrive' for 'seek', or keep to one with 'remember'.",
    "in-wall": "Look at where it is spawned or moved to, and at whether it fits the gap.",
    "error": "Mend the code, or guard the node with an 'if' against the value that it was given.",
    NEVER: "Open the recording and step back, to the decision that led here.",
}
_SLEEP_CURE = "Give 'sleep' a 'margin', as in {beyond: 300, margin: 40, from: player}."
_ORDER = ("error", NEVER, *CHECKS)


@dataclass
class FindingGroup:
    """All the findings with one cause. The earliest in any run stands for them."""

    first: Incident
    seed: int
    seeds: list[int]
    agents: int

    @property
    def cure(self) -> str:
        first = self.first
        return (
            _SLEEP_CURE if (first.check, first.cause) == ("dither", SLEEP) else _CURES[first.check]
        )


def gather(results: Results) -> tuple[list[FindingGroup], dict[str, set[str]]]:
    """The groups, gravest first; and by agent the paths of the nodes that were entered."""
    groups: dict[tuple[str, ...], FindingGroup] = {}
    entered: dict[str, set[str]] = {}
    for job in sorted(job for job, result in results.items() if not result.error):
        details = json.loads(results[job].details)
        for row, agents in details["findings"]:
            finding = Incident(*row)
            group = groups.setdefault(finding.group, FindingGroup(finding, job.seed, [], 0))
            if finding.tick < group.first.tick:
                group.first, group.seed = finding, job.seed
            group.seeds.append(job.seed)
            group.agents += agents
            # A node that raises neither runs nor succeeds, yet it was entered.
            above = accumulate(finding.path.split("/"), lambda path, name: f"{path}/{name}")
            entered.setdefault(finding.kind, set()).update(above)
        for name, paths in details["entered"].items():
            entered.setdefault(name, set()).update(paths)
    ranked = sorted(
        groups.values(), key=lambda g: (_ORDER.index(g.first.check), -g.agents, g.first.group)
    )
    return ranked, entered
