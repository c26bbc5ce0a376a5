"""What one agent did in one tick, as data that both engines give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bt_ai.language.spec import Expr, NodeSpec
from bt_ai.plain import for_display, from_plain

RUNNING, SUCCESS, FAILURE, INTERRUPTED = range(4)
OUTCOMES = ("running", "success", "failure", "interrupted")
FORCED, NOBODY, RAISED = "forced", "nobody", "raised"
"""The first words of a node's note."""


def note_slot(node: int) -> int:
    return -1 - node


@dataclass(frozen=True)
class Trace:
    tick: int = 0
    steps: Sequence[tuple[int, int]] = ()
    """(node, outcome) in the order in which they came about, so children before their parents.

    A node has at most one result in a tick, and may be INTERRUPTED before or after it.
    """
    seen: dict[int, Any] = field(default_factory=dict)
    """By an Expr's slot: (holds, left, right) for a comparison, (holds, value) for another part
    of a condition, or the number that a score was. By `note_slot`: the time left on a timer, a
    count, or words such as FORCED, "nobody ARGUMENT" and "raised MESSAGE".
    """

    @cached_property
    def results(self) -> dict[int, int]:
        return {node: outcome for node, outcome in self.steps if outcome != INTERRUPTED}

    @cached_property
    def interrupted(self) -> frozenset[int]:
        return frozenset(node for node, outcome in self.steps if outcome == INTERRUPTED)

    @cached_property
    def running(self) -> tuple[int, ...]:
        """The nodes left RUNNING, in tree order."""
        ran = (node for node, outcome in self.results.items() if outcome == RUNNING)
        return tuple(sorted(node for node in ran if node not in self.interrupted))

    def branch(self, nodes: Sequence[NodeSpec]) -> int:
        """Which of the root's children last ran or succeeded, or -1."""
        for node, outcome in reversed(self.steps):
            if outcome <= SUCCESS and nodes[node].parent == 0:
                return nodes[0].children.index(node)
        return -1

    def note(self, node: int) -> Any:
        return self.seen.get(note_slot(node))

    def verdict(self, test: Expr) -> bool | None:
        """Whether a condition held, or None if it was not tested in this tick."""
        if test.op == "not":
            inner = self.verdict(test.args[0])
            return None if inner is None else not inner
        if test.op in ("and", "or"):
            for part in test.args:
                held = self.verdict(part)
                if held is not (test.op == "and"):
                    break
            return held
        seen = self.seen.get(test.slot)
        return None if seen is None else bool(seen[0])

    def to_plain(self) -> dict[str, Any]:
        return {
            "tick": self.tick,
            "steps": [node * 4 + outcome for node, outcome in self.steps],
            "seen": [[slot, for_display(value)] for slot, value in self.seen.items()],
        }

    @classmethod
    def from_plain(cls, data: dict[str, Any]) -> Trace:
        steps = [divmod(int(step), 4) for step in data["steps"]]
        return cls(int(data["tick"]), steps, {int(k): from_plain(v) for k, v in data["seen"]})
