"""Why a node ran, failed or was not reached, in a sentence with the values that it saw."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from bt_ai.language.agent.spec import Listener, NodeSpec, Transition, branch_indices, find_nodes
from bt_ai.language.expressions.expr import Expr
from bt_ai.plain import show
from bt_ai.runtime.evidence import causes, evidence
from bt_ai.runtime.trace import FAILURE, FORCED, NOBODY, RAISED, RUNNING, STAYED, SUCCESS, Trace

_VERBS = {RUNNING: "is running", SUCCESS: "succeeded", FAILURE: "failed"}
_MOST_QUOTED = 8


def why_named(nodes: tuple[NodeSpec, ...], trace: Trace, name: str | None) -> str:
    """With no name, explains each branch on a line of its own."""
    explainer = Explainer(nodes, trace)
    if name is None:
        return "\n".join(map(explainer.sentence, branch_indices(nodes) or (0,)))
    found = find_nodes(nodes, name)
    touched = [n for n in found if n.index in trace.results or n.index in trace.interrupted]
    return explainer.sentence((touched or found)[0].index)


def why(nodes: Sequence[NodeSpec], trace: Trace, index: int) -> str:
    return Explainer(nodes, trace).sentence(index)


class Explainer:
    """Puts one agent's Trace of one tick into sentences."""

    def __init__(self, nodes: Sequence[NodeSpec], trace: Trace) -> None:
        self._nodes, self._trace = nodes, trace
        self._remembered = dict(nodes[0].remember)
        self._ticked: dict[int, list[int]] = {}
        """By parent, the children that gave a result, in the order in which they did."""
        for index in trace.results:
            if nodes[index].role == "child":
                self._ticked.setdefault(nodes[index].parent, []).append(index)
        notes = (seen for slot, seen in trace.seen.items() if slot < 0 and isinstance(seen, str))
        self._was_cut_short = any(note.startswith(RAISED) for note in notes)

    def sentence(self, index: int) -> str:
        if not self._trace.steps and not self._trace.seen:
            return f"{self._nodes[index].name} has not been ticked yet"
        return self._tell(index)

    def _tell(self, index: int) -> str:
        return f"{self._nodes[index].name} {self._account(self._nodes[index])}"

    def _account(self, node: NodeSpec) -> str:
        """The sentence after the node's name."""
        trace = self._trace
        result, note = trace.results.get(node.index), trace.note(node.index)
        if node.disabled:
            return f"is disabled ({node.at.brief})"
        if isinstance(note, str) and note.startswith(RAISED):
            return f"{note} ({node.at.brief})"
        if refusal := self._refusal(node):
            verb = "was interrupted" if node.index in trace.interrupted else "did not run"
            return f"{verb}: {refusal}"
        is_cut_off = node.index in trace.interrupted and node.index not in trace.running
        if is_cut_off and result in (None, RUNNING):
            return f"was interrupted: {self._cut_off(node)}"
        if result is None:
            return f"was not reached: {self._passed_over(node)}"
        if note == FORCED:
            return f"{_VERBS[result]}: its result is forced"
        reasons = [self._own_reason(node, result)]
        if result != FAILURE:
            guards = (guard for guard in (node.start_if, node.keep_while) if guard)
            reasons = [
                self._entered(node),
                self._heard(node.on),
                *map(self._cite, guards),
                *reasons,
            ]
        if result != FAILURE and not any(reasons):
            reasons = [self._chosen(node)]
        reason = "; ".join(filter(None, reasons))
        return _VERBS[result] + (f": {reason}" if reason else f" ({node.at.brief})")

    def _cite(self, test: Expr) -> str:
        facts = evidence(test, self._trace, self._remembered)
        return f"{facts} ({test.at.brief})" if facts else ""

    def _refusal(self, node: NodeSpec) -> str:
        return self._unmet(node.on, (node.start_if, node.keep_while))

    def _unmet(self, on: Listener | None, tests: Sequence[Expr | None]) -> str:
        """What kept a node from starting, or a transition from being taken."""
        failed = (self._cite(t) for t in tests if t and self._trace.verdict(t) is False)
        refusal, seen = next(failed, ""), self._trace.seen.get(on.name.slot) if on else None
        if on is None or seen is None or seen[0]:
            return refusal
        if not seen[1]:
            return f"no {on.name.value} had come ({on.name.at.brief})"
        if seen[1] == 1:
            return f"the {on.name.value} that had come was turned down: {refusal}"
        come = f"{on.name.value} had come {show(seen[1])} times"
        return f"{come}, and each was turned down; for the last, {refusal}"

    def _heard(self, on: Listener | None) -> str:
        seen = self._trace.seen.get(on.name.slot) if on else None
        if on is None or seen is None or not seen[0]:
            return ""
        value = "" if seen[1] is None else f" with the value {show(seen[1])}"
        return f"{on.name.value} had come{value} ({on.name.at.brief})"

    def _say(self, node: NodeSpec, case: str) -> str:
        """One of the sentences in its description, if it has one for this case."""
        if case not in node.description.says:
            return ""
        note = self._trace.note(node.index)
        words = {"word": node.word, "detail": node.detail, "note": show(note)}
        return node.description.says[case].format(time=_time(note, node.in_ticks), **words)

    def _own_reason(self, node: NodeSpec, result: int) -> str:
        trace, at = self._trace, f"({node.at.brief})"
        note, ticked = trace.note(node.index), self._ticked.get(node.index, [])
        if node.test:
            return self._cite(node.test)
        if isinstance(note, str):
            if note.startswith(NOBODY):
                aim = node.aimed()[note.split()[1]]
                return f"{aim.text} was nobody{causes(aim, trace, self._remembered)} {at}"
            return f"{note} {at}"
        if test := (node.fails if result == FAILURE else node.succeeds):
            return self._cite(test)
        if node.description.takes == "writes" and (written := self._written(node)):
            return f"{written} {at}"
        if node.counts_failure and ticked:
            return f"it is in {self._nodes[ticked[0]].name}{self._since(node)}"
        case = (
            "" if note is None else "zero" if note == 0 else "running" if result == RUNNING else ""
        )
        if said := self._say(node, case):
            return f"{said} {at}"
        if node.children and not ticked:
            return f"{said} {at}" if (said := self._say(node, "closed")) else ""
        if note and (said := self._say(node, "counted")):
            return f"{said}; {self._tell(ticked[0])}" if result == FAILURE else f"{said} {at}"
        if result == FAILURE or node.description.quotes_child:
            failed = [child for child in ticked if trace.results[child] == FAILURE] or ticked
            return "; ".join(map(self._tell, failed[:_MOST_QUOTED]))
        return ""

    def _written(self, node: NodeSpec) -> str:
        """What the queries and senses in a `set` have to say."""
        found = ((key, causes(expr, self._trace)) for key, expr in node.arguments)
        return "; ".join(f"for {key}, {cause[2:]}" for key, cause in found if cause)

    def _chosen(self, node: NodeSpec) -> str:
        if node.score and node.score.slot in self._trace.seen:
            return f"its score was {show(self._trace.seen[node.score.slot])} ({node.at.brief})"
        if node.parent < 0 or node.role != "child":
            return ""
        parent, results = self._nodes[node.parent], self._trace.results
        if parent.counts_failure:
            return f"it is the present state{self._since(parent)}"
        siblings = parent.children if parent.description.is_ranked else ()
        failed = [self._nodes[n].name for n in siblings if results.get(n) == FAILURE]
        return f"{', '.join(failed)} did not apply ({node.at.brief})" if failed else ""

    def _cut_off(self, node: NodeSpec) -> str:
        if node.role != "child":
            return "a hook is ticked only once"
        if node.parent < 0:
            return "the tree was stopped"
        parent, results = self._nodes[node.parent], self._trace.results
        if way := self._taken(parent):
            return f"{parent.name} went to {way.to.value}: {self._because(way)}"
        if parent.index in self._trace.interrupted and self._heard(parent.on):
            return f"{parent.name} started again: {self._heard(parent.on)}"
        if node.index not in results:
            return self._passed_over(node)
        if results.get(parent.index, RUNNING) == RUNNING:
            return self._cut_off(parent)
        ended = [n for n in parent.children if results.get(n) == results[parent.index]]
        return self._tell(ended[0] if ended else parent.index)

    def _passed_over(self, node: NodeSpec) -> str:
        if self._was_cut_short:
            return "an error cut the tick short"
        if node.role == "handler" and node.on:
            return f"no {node.on.name.value} had come ({node.on.name.at.brief})"
        if node.parent < 0:
            return "the tree was not ticked"
        parent = self._nodes[node.parent]
        if node.role != "child":
            verb = "start" if node.role == "on_enter" else "end"
            return f"{parent.name} did not {verb} in this tick"
        if parent.index not in self._trace.results:
            return self._passed_over(parent)
        ticked = [self._nodes[index] for index in self._ticked.get(parent.index, ())]
        if not ticked:
            return self._tell(parent.index)
        return PASSED_OVER[parent.type](self, parent, node, ticked)

    def _by_priority(self, parent: NodeSpec, node: NodeSpec, ticked: list[NodeSpec]) -> str:
        last, seen = ticked[-1], self._trace.seen
        if node.score and last.score and node.score.slot in seen:
            best, own = (seen[score.slot] for score in (last.score, node.score))
            if best >= own:
                return f"{last.name} ran first, with a score of {show(best)} against {show(own)}"
        elif last.index < node.index:
            return f"{last.name} ran first"
        how = "has memory" if parent.memory else "is held by a commit"
        return f"{parent.name} {how}, and stayed with {ticked[0].name}"

    def _by_step(self, parent: NodeSpec, node: NodeSpec, ticked: list[NodeSpec]) -> str:
        last = ticked[-1]
        if last.index > node.index:
            return "it had already succeeded"
        failed = self._trace.results[last.index] == FAILURE
        return self._tell(last.index) if failed else f"{last.name} is still running"

    def _by_state(self, parent: NodeSpec, node: NodeSpec, ticked: list[NodeSpec]) -> str:
        present, seen = ticked[0], self._trace.seen
        if way := self._taken(parent):
            return f"{parent.name} went to {present.name}: {self._because(way)}"
        source, target = (parent.children.index(each.index) for each in (present, node))
        ways = [w for w in parent.transitions if w.source in (-1, source)]
        stays = [w for w in ways if seen.get(w.to.slot) == (False, STAYED)]
        ways = [w for w in ways if w.target == target]
        if not ways:
            reason = "no transition leads here from there"
        elif tried := [way for way in ways if way.to.slot in seen]:
            reason = "; ".join(map(self._lacking, tried[:_MOST_QUOTED]))
        else:
            reason = f"it stays while {self._because(stays[0])}" if stays else "a commit holds it"
        return f"{parent.name} is in {present.name}, and {reason}"

    def _taken(self, states: NodeSpec) -> Transition | None:
        """The transition that it took in this tick."""
        seen = self._trace.seen
        return next((w for w in states.transitions if seen.get(w.to.slot, (False,))[0]), None)

    def _entered(self, node: NodeSpec) -> str:
        parent = self._nodes[node.parent]
        way = self._taken(parent) if node.parent >= 0 and node.role == "child" else None
        return "" if way is None else f"it was entered because {self._because(way)}"

    def _since(self, states: NodeSpec) -> str:
        way = last_transition(states, self._trace)
        if way is None:
            return f" ({states.at.brief})"
        return f", entered by '{f'to {way.to.value} {way.text}'.strip()}' ({way.to.at.brief})"

    def _because(self, way: Transition) -> str:
        seen, at = self._trace.seen, f"({way.to.at.brief})"
        ended = seen.get(way.result.slot) if way.result else None
        reasons = [f"the state had ended in {ended[1]} {at}"] if ended else []
        reasons += [f"its time in the state had passed {at}"] if way.after else []
        reasons += [self._heard(way.on), self._cite(way.test) if way.test else ""]
        return ", and ".join(filter(None, reasons)) or f"the transition has no condition {at}"

    def _lacking(self, way: Transition) -> str:
        seen, at = self._trace.seen, f"({way.to.at.brief})"
        if way.result and (ended := seen.get(way.result.slot)) and not ended[0]:
            return (
                f"that had not ended {at}"
                if ended[1] == "none"
                else f"that had ended in {ended[1]} {at}"
            )
        if way.after and (timer := seen.get(way.after.slot)) and not timer[0]:
            return f"{_time(timer[1], way.in_ticks)} of its time there were left {at}"
        return self._unmet(way.on, (way.test,))


def last_transition(states: NodeSpec, trace: Trace) -> Transition | None:
    """The one by which a `states` that was ticked came to its present state, however long ago."""
    number = trace.note(states.index)
    is_known = isinstance(number, int | float) and 0 <= number < len(states.transitions)
    return states.transitions[int(number)] if is_known else None


def _time(left: object, in_ticks: bool) -> str:
    return show(left) + ((" tick" if left == 1 else " ticks") if in_ticks else " s")


PASSED_OVER: dict[str, Callable[[Explainer, NodeSpec, NodeSpec, list[NodeSpec]], str]] = {
    "selector": Explainer._by_priority,
    "utility": Explainer._by_priority,
    "sequence": Explainer._by_step,
    "states": Explainer._by_state,
    "parallel": lambda _, parent, node, ticked: "it had already succeeded",
    "random": lambda _, parent, node, ticked: f"{ticked[-1].name} was drawn",
    "behaviour": lambda _, parent, node, ticked: (
        f"{parent.name} ticked only {', '.join(each.name for each in ticked)}"
    ),
}
"""For each type that has several children: why it ticked others, but not this one."""
