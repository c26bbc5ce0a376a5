"""Which nodes have been ticked, and which ways their guards have gone."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.diagnostics import Position
from bt_ai.language.expressions.expr import Expr
from bt_ai.runtime.trace import FORCED, Trace


def guards_of(node: NodeSpec) -> Iterator[tuple[str, Expr]]:
    """A `check` counts too. A constant does not, since it can only go one way."""
    tests = {"if": node.start_if, "while": node.keep_while}
    tests["check"] = node.value if node.type == "check" else None
    return ((word, test) for word, test in tests.items() if test and not test.literal)


class Reach:
    """Of one loaded agent. It holds what is still to be seen, so gets cheaper as it goes."""

    def __init__(self, spec: AgentSpec) -> None:
        self.spec = spec
        self.unticked = {node.index for node in spec.nodes}
        self.unseen = {
            (node.index, word): (test, {True, False})
            for node in spec.nodes
            for word, test in guards_of(node)
        }
        # Resolved now, since a test may change the working folder.
        self._files = {name: Path(name).resolve() for name in spec.sources if _is_file(name)}

    def see(self, trace: Trace) -> None:
        results = trace.results
        for node in self.unticked & results.keys():
            if trace.note(node) != FORCED:
                self.unticked.remove(node)
        for key, (test, ways) in list(self.unseen.items()):
            if key[0] in results:
                ways.discard(trace.verdict(test))
                if not ways:
                    del self.unseen[key]

    def place(self, at: Position) -> Position | None:
        """The position with its whole path, or None if it is in no file."""
        return at._replace(file=str(self._files[at.file])) if at.file in self._files else None


def _is_file(name: str) -> bool:
    try:
        return Path(name).is_file()
    except (OSError, ValueError):
        return False


class Watcher:
    """Its `observe` is for `bt_ai.instruments`."""

    def __init__(self) -> None:
        self._reaches: dict[int, Reach] = {}

    def observe(self, spec: AgentSpec, trace: Trace) -> None:
        reach = self._reaches.get(id(spec))
        if reach is None:
            reach = self._reaches[id(spec)] = Reach(spec)
        reach.see(trace)

    def take(self) -> list[Reach]:
        """All that was seen since this was last called."""
        reaches, self._reaches = self._reaches, {}
        return list(reaches.values())
