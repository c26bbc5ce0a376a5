"""Why a node ran, failed or was not reached, in a sentence with the values that it saw."""

from __future__ import annotations

from collections.abc import Sequence

from bt_ai.language.agent.spec import NodeSpec, find_nodes
from bt_ai.language.expressions.expr import Expr
from bt_ai.plain import show
from bt_ai.runtime.evidence import evidence
from bt_ai.runtime.trace import FAILURE, FORCED, NOBODY, RAISED, RUNNING, SUCCESS, Trace

_VERBS = {RUNNING: "is running", SUCCESS: "succeeded", FAILURE: "failed"}


def why_named(nodes: tuple[NodeSpec, ...], trace: Trace, name: str | None) -> str:
    """With no name, explains each of the root's children on a line of its own."""
    if name is None:
        return "\n".join(why(nodes, trace, child) for child in nodes[0].children or (0,))
    found = find_nodes(nodes, name)
    touched = [n for n in found if n.index in trace.results or n.index in trace.interrupted]
    return why(nodes, trace, (touched or found)[0].index)


def why(nodes: Sequence[NodeSpec], trace: Trace, index: int) -> str:
    node = nodes[index]
    if not trace.steps and not trace.seen:
        return f"{node.name} has not been ticked yet"
    return f"{node.name} {_Explainer(nodes, trace).account(node)}"


class _Explainer:
    def __init__(self, nodes: Sequence[NodeSpec], trace: Trace) -> None:
        self._nodes, self._trace = nodes, trace

    def account(self, node: NodeSpec) -> str:
        """The sentence after the node's name."""
        trace = self._trace
        result, note = trace.results.get(node.index), trace.note(node.index)
        if isinstance(note, str) and note.startswith(RAISED):
            return f"{note} ({node.at.brief})"
        if refusal := self._refusal(node):
            verb = "was interrupted" if node.index in trace.interrupted else "did not run"
            return f"{verb}: {refusal}"
        if node.index in trace.interrupted and result in (None, RUNNING):
            return f"was interrupted: {self._cut_off(node)}"
        if result is None:
            return f"was not reached: {self._passed_over(node)}"
        if note == FORCED:
            return f"{_VERBS[result]}: its result is forced"
        reasons = [self._own_reason(node, result)]
        if result != FAILURE:
            guards = (guard for guard in (node.start_if, node.keep_while) if guard)
            reasons = [*(self._cite(guard) for guard in guards), *reasons]
        if result != FAILURE and not any(reasons):
            reasons = [self._chosen(node)]
        reason = "; ".join(filter(None, reasons))
        return _VERBS[result] + (f": {reason}" if reason else f" ({node.at.brief})")

    def _cite(self, test: Expr) -> str:
        facts = evidence(test, self._trace)
        return f"{facts} ({test.at.brief})" if facts else ""

    def _refusal(self, node: NodeSpec) -> str:
        for guard in (node.start_if, node.keep_while):
            if guard and self._trace.verdict(guard) is False:
                return self._cite(guard)
        return ""

    def _tell(self, index: int) -> str:
        return f"{self._nodes[index].name} {self.account(self._nodes[index])}"

    def _time(self, node: NodeSpec) -> str:
        left = self._trace.note(node.index)
        return show(left) + ((" tick" if left == 1 else " ticks") if node.in_ticks else " s")

    def _own_reason(self, node: NodeSpec, result: int) -> str:
        trace, kind, at = self._trace, node.type, f"({node.at.brief})"
        note = trace.note(node.index)
        ticked = [child for child in trace.results if self._nodes[child].parent == node.index]
        if kind == "check" and node.value:
            return self._cite(node.value)
        if isinstance(note, str):
            if note.startswith(NOBODY):
                return f"{dict(node.arguments)[note.split()[1]].text} was nobody {at}"
            return f"{note} {at}"
        if test := (node.fails if result == FAILURE else node.succeeds):
            return self._cite(test)
        if kind in ("wait", "timeout", "for") and note is not None:
            if note == 0:
                return f"{node.detail} had passed {at}"
            if result == RUNNING:
                return f"{self._time(node)} of {node.detail} left {at}"
        if node.children and not ticked:
            return self._closed(node)
        if kind in ("retry", "repeat") and note:
            done = f"{show(note)} {'failed' if kind == 'retry' else 'done'} of {node.detail}"
            return f"{done}; {self._tell(ticked[0])}" if result == FAILURE else f"{done} {at}"
        if result == FAILURE or kind in ("invert", "force_success"):
            failed = [child for child in ticked if trace.results[child] == FAILURE] or ticked
            return "; ".join(map(self._tell, failed[:8]))
        return ""

    def _closed(self, node: NodeSpec) -> str:
        """Why a node that was ticked did not tick its child."""
        if node.type == "cooldown":
            return f"it is cooling down, with {self._time(node)} left ({node.at.brief})"
        reason = {
            "slot": f"it is waiting for the slot '{node.word}'",
            "once": "it has succeeded once already",
            "commit": "it gave the result that its child had a tick earlier",
            "random": "no child has any weight",
        }.get(node.type)
        return f"{reason} ({node.at.brief})" if reason else ""

    def _chosen(self, node: NodeSpec) -> str:
        if node.score and node.score.slot in self._trace.seen:
            return f"its score was {show(self._trace.seen[node.score.slot])} ({node.at.brief})"
        if node.parent < 0 or self._nodes[node.parent].type != "selector":
            return ""
        siblings = self._nodes[node.parent].children
        failed = [self._nodes[n].name for n in siblings if self._trace.results.get(n) == FAILURE]
        return f"{', '.join(failed)} did not apply ({node.at.brief})" if failed else ""

    def _cut_off(self, node: NodeSpec) -> str:
        if node.parent < 0:
            return "the tree was stopped"
        parent, results = self._nodes[node.parent], self._trace.results
        if node.index not in results:
            return self._passed_over(node)
        if results.get(parent.index, RUNNING) == RUNNING:
            return self._cut_off(parent)
        ended = [n for n in parent.children if results.get(n) == results[parent.index]]
        return self._tell(ended[0] if ended else parent.index)

    def _passed_over(self, node: NodeSpec) -> str:
        trace = self._trace
        if any(isinstance(seen, str) and seen.startswith(RAISED) for seen in trace.seen.values()):
            return "an error cut the tick short"
        if node.parent < 0:
            return "the tree was not ticked"
        parent = self._nodes[node.parent]
        if parent.index not in trace.results:
            return self._passed_over(parent)
        ticked = [child for child in trace.results if self._nodes[child].parent == parent.index]
        if not ticked:
            return self._tell(parent.index)
        last = self._nodes[ticked[-1]]
        if parent.type == "parallel" or (parent.type == "sequence" and last.index > node.index):
            return "it had already succeeded"
        if parent.type == "sequence":
            failed = trace.results[last.index] == FAILURE
            return self._tell(last.index) if failed else f"{last.name} is still running"
        if parent.type == "random":
            return f"{last.name} was drawn"
        if parent.type == "behaviour":
            return f"{parent.name} ticked only {', '.join(self._nodes[n].name for n in ticked)}"
        if node.score and last.score and node.score.slot in trace.seen:
            best, own = (trace.seen[score.slot] for score in (last.score, node.score))
            if best >= own:
                return f"{last.name} ran first, with a score of {show(best)} against {show(own)}"
        elif last.index < node.index:
            return f"{last.name} ran first"
        how = "has memory" if parent.memory else "is held by a commit"
        return f"{parent.name} {how}, and stayed with {self._nodes[ticked[0]].name}"
