"""One case of misbehaviour, the node to blame for it, and whether an `allow` silences it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bt_ai.language.agent.spec import NodeSpec

CHECKS = {
    "stuck": "It keeps trying to move, and gets nowhere.",
    "dither": "It switches to and fro between two branches, or in and out of sleep.",
    "jitter": "Its heading swings from side to side within one branch.",
    "in-wall": "Its body is inside a wall, an obstacle or a solid tile.",
    "error": "A leaf, an expression or a game rule raises an error.",
}
SLEEP = "sleep"
"""The cause of dithering in and out of sleep."""
NEVER = "never"
"""The check that a user's own invariant is."""


class Incident(NamedTuple):
    """One case of misbehaviour, or another fault, found at one tick of a run.

    `agent` is 0 if it is about the whole world.
    """

    check: str
    tick: int
    words: str
    """What was seen, as in "asked to go 240 in 3 s, and went 0.4"."""
    agent: int = 0
    kind: str = ""
    """The agent's own name, which for a variant is not that of its kind."""
    node: str = ""
    at: str = ""
    """The file and line to look at."""
    cause: str = ""
    """The same for findings of one check and kind that have one cure."""
    path: str = ""
    """That of the very node that was running, or raised."""

    @property
    def group(self) -> tuple[str, str, str]:
        return self.check, self.kind, self.cause


def upwards(nodes: Sequence[NodeSpec], index: int) -> Iterator[NodeSpec]:
    """A node, and then each above it."""
    while index >= 0:
        yield nodes[index]
        index = nodes[index].parent


def named_node(nodes: Sequence[NodeSpec], index: int) -> NodeSpec:
    """The nearest node at or above this one, but for the root, that was given a `name`."""
    named = (n for n in upwards(nodes, index) if n.name != n.key and n.parent >= 0)
    return next(named, nodes[index])


def is_allowed(check: str, allowed: Iterable[str], names: Iterable[str]) -> bool:
    """An entry of `allow` is a check, or a check and one of the agent's `names`."""
    silencing = {check, *(f"{check} {name}" for name in names)}
    return any(" ".join(entry.split()) in silencing for entry in allowed)


def takes_turns(deciding: NodeSpec) -> bool:
    """Whether it goes from child to child with no decision: in order, or by lot."""
    return bool(deciding.description.stand_in) or "no_repeat" in deciding.description.options


def is_paced(nodes: Sequence[NodeSpec], index: int) -> bool:
    """Whether a branch waits for a timer or a message, so that coming back to it often is meant."""
    node = nodes[index]
    while not (node.on or "deadline" in node.description.lasting):
        if not node.children:
            return False
        node = nodes[node.children[0]]
    return True
