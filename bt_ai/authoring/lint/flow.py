"""Warnings about the flow of control through a tree."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from bt_ai.authoring.lint import logic, python_hints
from bt_ai.authoring.lint.findings import Finding
from bt_ai.authoring.lint.outcomes import FAILURE, RUNNING, SUCCESS, Outcomes, guards_of, tests_of
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.expressions.expr import Expr

_MOST_COMPARED = 50
"""How many higher branches each is held against, so that a wide node takes linear time."""


def flow_findings(outcomes: Outcomes) -> Iterator[Finding]:
    latched = Outcomes(outcomes.spec, latched=True)
    for node in outcomes.spec.live_nodes:
        yield from _constants(outcomes, node)
        if node.type == "selector":
            yield from list(_starved(latched, node)) or _cut_off(outcomes, node)
            yield from _shadowed(outcomes, node)
        elif node.type == "sequence":
            yield from _cut_off(outcomes, node)
            yield from _stale_check(outcomes, node)
        elif node.type == "utility":
            yield from _outscored(outcomes, node)


def state_findings(spec: AgentSpec) -> Iterator[Finding]:
    """Warns of each state to which no transition leads."""
    for node in (node for node in spec.live_nodes if "any" in node.description.options):
        reached = _reached_states(node)
        for place, index in enumerate(node.children):
            if place not in reached:
                state = spec.nodes[index]
                message = f"'{state.name}' is never reached: no transition leads to it"
                fix = f"Add 'next: [{{to: {state.name}, ...}}]' to a state that is reached."
                yield Finding("unreachable", state.at, message, fix, (index,))


def _reached_states(states: NodeSpec) -> set[int]:
    targets: dict[int, list[int]] = {}
    for transition in states.transitions:
        targets.setdefault(transition.source, []).append(transition.target)
    reached, waiting = set[int](), [0, *targets.get(-1, ())]
    while waiting:
        if (place := waiting.pop()) not in reached:
            reached.add(place)
            waiting += targets.get(place, ())
    return reached


def _constants(outcomes: Outcomes, node: NodeSpec) -> Iterator[Finding]:
    for word, test in tests_of(node):
        if (truth := outcomes.truth(test)) is not None:
            message = f"'{word}: {test.text}' {'always' if truth else 'never'} holds"
            fix = "Mend the condition, or make it a param if it is a switch."
            if test.op == "or" and any(arg.literal for arg in test.args):
                fix = "Each side of 'or' is tested alone: write 'x == a or x == b'."
            yield Finding("constant", test.at, message, fix, (node.index,))


def _cut_off(outcomes: Outcomes, node: NodeSpec) -> Iterator[Finding]:
    reached = list(outcomes.reached(node))
    if len(reached) == len(node.children):
        return
    blocker, lost = reached[-1], outcomes.children(node)[len(reached)]
    if any(_constants(outcomes, blocker)):
        return  # that warning names the cause
    if node.type == "selector":
        verb, fix = "fails", "Give that an 'if' or a 'while', or move it to the end."
    elif RUNNING in outcomes.of(blocker):
        verb, fix = "succeeds", "End that with 'for:', or run both in a 'parallel'."
    else:
        verb, fix = "succeeds", "Put that under 'force_success:', or move it to the end."
    message = f"'{lost.name}' is never reached: {_called(blocker)} before it never {verb}"
    yield Finding("unreachable", lost.at, message, fix, (lost.index, blocker.index))


def _starved(latched: Outcomes, node: NodeSpec) -> Iterator[Finding]:
    reached = list(latched.reached(node))
    if len(reached) == len(node.children) or latched.of(reached[-1]) != {SUCCESS}:
        return
    once, lost = reached[-1], latched.children(node)[len(reached)]
    while once.type != "once" and len(once.children) == 1:
        (once,) = latched.children(once)
    if once.type == "once" and latched.of(once) == {SUCCESS}:
        message = (
            f"this 'once' succeeds for ever after its first success, and starves {_called(lost)}"
        )
        fix = "Put it under 'force_failure:', or before the selector in a sequence."
        yield Finding("starving-once", once.at, message, fix, (once.index,))


def _shadowed(outcomes: Outcomes, node: NodeSpec) -> Iterator[Finding]:
    """A branch whose guard holds only when a higher one's does."""
    takers: deque[NodeSpec] = deque(maxlen=_MOST_COMPARED)
    for child in outcomes.reached(node):
        guards = [guard for guard in guards_of(child) if not outcomes.is_passed(guard)]
        for taker in takers:
            if all(logic.implies(guards, guard) for guard in guards_of(taker)):
                message = (
                    f"'{child.name}' is never reached: whenever its guard holds, "
                    f"so does that of {_called(taker)}"
                )
                fix = "Put the narrower case first."
                yield Finding("unreachable", child.at, message, fix, (child.index, taker.index))
                break
        below = outcomes.spec.nodes[child.index : child.end]
        if (
            guards
            and guards == guards_of(child)
            and not child.on
            and FAILURE not in outcomes.past_guards(child)
        ):
            takers.append(child)
        elif any(each.description.writes for each in below):
            takers.clear()  # it may change what the guards test, and then fail


def _outscored(outcomes: Outcomes, node: NodeSpec) -> Iterator[Finding]:
    scored = [
        (-score, child.index, child)
        for child in outcomes.children(node)
        if child.score and not outcomes.is_passed(child.score)
        if (score := logic.value_of(child.score)) is not None
    ]
    winner = None
    for _, _, child in sorted(scored):
        if winner is not None:
            message = (
                f"'{child.name}' is never reached: {_called(winner)} always outscores it, "
                "and never fails"
            )
            fix = "Let one of the scores vary."
            yield Finding("unreachable", child.at, message, fix, (child.index, winner.index))
        elif FAILURE not in outcomes.of(child):
            winner = child


def _stale_check(outcomes: Outcomes, node: NodeSpec) -> Iterator[Finding]:
    if not node.memory or not node.children:
        return
    head, *steps = outcomes.reached(node)
    test = _test_of(outcomes, head)
    slow = next((step for step in steps if _takes_time(outcomes, step)), None)
    if test is None or slow is None or logic.truth_of(test) is not None:
        return
    above, watched = node.index, []
    while above >= 0:
        watched.append(outcomes.spec.nodes[above].keep_while)
        above = outcomes.spec.nodes[above].parent
    if not logic.implies(filter(None, watched), test):
        message = f"'{test.text}' is not checked again while {_called(slow)} runs"
        fix = "Move it to the sequence: as 'while:' to keep checking, or as 'if:' if once is meant."
        yield Finding("stale-check", head.at, message, fix, (head.index,))


def _test_of(outcomes: Outcomes, node: NodeSpec) -> Expr | None:
    if node.type == "invert" and (test := _test_of(outcomes, *outcomes.children(node))):
        return Expr("not", args=(test,))
    return node.test


def _takes_time(outcomes: Outcomes, node: NodeSpec) -> bool:
    if RUNNING not in outcomes.of(node):
        return False
    if node.type in ("action", "behaviour"):
        return python_hints.keeps_running(outcomes.spec.leaves[node.key])
    if node.description.takes_time:
        return True
    return any(_takes_time(outcomes, child) for child in outcomes.children(node))


def _called(node: NodeSpec) -> str:
    return f"'{node.name}' (line {node.at.line})"
