"""What one agent did in one tick, as data that both engines give."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from bt_ai.chance import site_key
from bt_ai.language.agent.spec import NodeSpec, deciding_node
from bt_ai.language.expressions.expr import COMPARISONS, Expr
from bt_ai.plain import for_display, from_plain

RUNNING, SUCCESS, FAILURE, INTERRUPTED = range(4)
OUTCOMES = ("running", "success", "failure", "interrupted")
FORCED, NOBODY, RAISED = "forced", "nobody", "raised"
"""The first words of a node's note."""
STEP_BYTES = array("i").itemsize
INPUTS = ("call", "query", "field", "self", "key", "shared", "random", "pick", "holders")
"""The parts of an expression whose values `why` gives as the causes of a remembered one."""
ENDINGS = ("failure", "success", "none")
"""How a state can have ended, as a transition's `result` sees it."""
STAYED = ""
"""In the slot of an entry of `any` that held for the state that it leads to."""


def note_slot(node: int) -> int:
    return -1 - node


def detail_slot(expr: Expr) -> int:
    """Where a sense's own reason, or a query's report, is kept."""
    return expr.slot + 2**20


def forced_slot(guard: Expr) -> int:
    """Where a guard's verdict is kept, if that was forced from outside."""
    return guard.slot + 2**21


def noted_parts(remembered: Expr) -> dict[int, bool]:
    """The slots in which a `remember` notes values, and for each whether its truth is noted too."""
    noted = {remembered.slot: False}

    def visit(expr: Expr, is_test: bool) -> None:
        is_logic = expr.op in ("not", "and", "or")
        is_input = expr.op in COMPARISONS or expr.op in INPUTS
        if is_input or (is_test and not is_logic):
            noted[expr.slot] = is_test
        for place, arg in enumerate(() if is_input else expr.args):
            visit(arg, is_logic or (expr.op == "if" and place == 1))

    visit(remembered, False)
    return noted


@dataclass(frozen=True)
class Trace:
    """The results of one agent's nodes in one tick, and the values that their conditions saw."""

    tick: int = 0
    steps: Sequence[tuple[int, int]] = ()
    """(node, outcome) in the order in which they came about, so children before their parents.

    A node may be INTERRUPTED before or after its result. Only a hook's nodes can have several.
    """
    seen: dict[int, Any] = field(default_factory=dict)
    """By an Expr's slot: (holds, left, right) for a comparison, (holds, value) for another part
    of a condition, or the number that a score was. By `note_slot`: the time left on a timer, a
    count, or words such as FORCED, "nobody ARGUMENT" and "raised MESSAGE". By `detail_slot`: a
    sense's reason, or a QueryReport.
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
        return tuple(sorted(node for node, last in dict(self.steps).items() if last == RUNNING))

    def branch(self, nodes: Sequence[NodeSpec]) -> int:
        """The place of the branch that last ran or succeeded, or -1."""
        deciding = deciding_node(nodes)
        for node, outcome in reversed(self.steps):
            if outcome <= SUCCESS + deciding.counts_failure and node in deciding.children:
                return deciding.children.index(node)
        return -1

    def note(self, node: int) -> Any:
        return self.seen.get(note_slot(node))

    def verdict(self, test: Expr) -> bool | None:
        """Whether a condition held, or None if it was not tested in this tick."""
        if (forced := self.seen.get(forced_slot(test))) is not None:
            return bool(forced)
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

    def to_plain(self, nodes: Sequence[NodeSpec]) -> dict[str, Any]:
        return {
            "tick": self.tick,
            "tests": _tests_of(nodes),
            "steps": [node * 4 + outcome for node, outcome in self.steps],
            "seen": [[slot, for_display(value)] for slot, value in self.seen.items()],
        }

    @classmethod
    def from_plain(cls, data: dict[str, Any], nodes: Sequence[NodeSpec]) -> Trace:
        """Empty if the tree or its expressions are not the ones that it was seen in."""
        steps = [divmod(int(step), 4) for step in data["steps"]]
        seen = {int(slot): from_plain(value) for slot, value in data["seen"]}
        if data["tests"] != _tests_of(nodes):
            return cls(int(data["tick"]))
        if not all(0 <= node < len(nodes) for node, _ in steps):
            raise ValueError("its last tick names nodes that the tree lacks")
        for node in nodes:
            _check_seen(node, seen)
        return cls(int(data["tick"]), steps, seen)


def _tests_of(nodes: Sequence[NodeSpec]) -> int:
    parts = (f"{expr.slot} {expr.text}" for node in nodes for expr in node.expressions())
    return site_key(repr([*parts, *(node.path for node in nodes)]))


def _check_seen(node: NodeSpec, seen: dict[int, Any]) -> None:
    note = seen.get(note_slot(node.index))
    if not isinstance(note, str | int | float | None):
        raise ValueError(f"the note of '{node.name}' makes no sense")
    is_aim = isinstance(note, str) and note.startswith(NOBODY)
    if is_aim and str(note).partition(" ")[2] not in node.aimed():
        raise ValueError(f"'{node.name}' has no such argument")
    for part in (part for expr in node.expressions() for part in expr.walk() if part.slot in seen):
        value, width = seen[part.slot], 3 if part.op in COMPARISONS else 2
        is_score = part is node.score and isinstance(value, int | float)
        if not is_score and (not isinstance(value, tuple) or len(value) != width):
            raise ValueError(f"what {part.text} was seen to be makes no sense")


def packed_steps(steps: Iterable[tuple[int, int]]) -> bytes:
    """Each as a C int, node * 4 + outcome, so that many agents' steps are joined at no cost."""
    return array("i", [node * 4 + outcome for node, outcome in steps]).tobytes()


def spread_out(noted: Iterable[Any]) -> tuple[list[int], list[Any]]:
    """The length of each tuple, or 0 for any other value; and all their parts in one list.

    Tuples by the thousand, if they were kept, would keep the garbage collector busy.
    """
    widths: list[int] = []
    values: list[Any] = []
    for each in noted:
        if type(each) is tuple and each:
            widths.append(len(each))
            values += each
        else:
            widths.append(0)
            values.append(each)
    return widths, values


class TraceTable(NamedTuple):
    """Many agents' Traces, one agent's after another's, in a form that costs a recording little."""

    ticks: list[int]
    lengths: list[int]
    """How many of the steps are each agent's."""
    steps: bytes
    """As `packed_steps` gives them."""
    counts: list[int]
    """How many of `slots` and `widths`, which stand for the traces' `seen`, are each agent's."""
    slots: list[int]
    widths: list[int]
    values: list[Any]
    """With `widths`, as `spread_out` gives them."""
    seen_by_many: Sequence[tuple[int, Any, Any]] = ()
    """(slot, rising ids, a Many or a tuple of them). An agent's own `seen` wins over these."""
