"""The things that a test can say of an agent or a stage. Each knows what it found instead."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bt_ai.errors import UsageError
from bt_ai.language.agent.spec import find_nodes
from bt_ai.language.diagnostics import Position, Report, suggest
from bt_ai.language.yaml.values import Scalar
from bt_ai.runtime.evidence import evidence
from bt_ai.testing.kit.questions import check_names
from bt_ai.testing.kit.subjects import Agent, Play, Question
from bt_ai.testing.yaml_cases.grammar import CONDITION_KEYS

WORDS = tuple(word for word in CONDITION_KEYS if word != "who")


@dataclass(frozen=True)
class Condition:
    wording: str
    holds: Callable[[int], bool]
    """Given the tick after which events, interruptions and changes of branch count."""
    found: Callable[[], str]
    nodes: tuple[str, ...] = ()
    """The nodes to explain if it turns out wrong."""
    is_lasting: bool = False


def conditions(play: Play, agent: Agent | None, given: Mapping[str, Any]) -> list[Condition]:
    found = []
    for word, value in given.items():
        if word not in WORDS:
            raise UsageError(f"there is no condition '{word}'. {suggest(word, WORDS)}")
        if agent is None and word not in ("check", "event", "over"):
            raise UsageError(f"'{word}' is about one agent: ask it of an actor, not of the stage")
        if isinstance(value, list | tuple) and not value:
            raise UsageError(f"'{word}' is an empty list, which says nothing")
        several = isinstance(value, list | tuple) and word not in ("branch", "branches")
        for each in value if several else [value]:
            if word == "check":
                found.append(_check(play, agent, each))
            elif word == "event":
                found.append(_event(play, agent, each))
            elif word == "over":
                found.append(_over(play, bool(each)))
            elif agent is not None:
                check_names(agent.spec, word, each)
                found.append(_ABOUT_AN_AGENT[word](agent, each))
    if not found:
        raise UsageError(f"nothing is asked. Give a condition: {', '.join(WORDS)}.")
    return found


def _listed(names: Any) -> str:
    return ", ".join(f"'{name}'" for name in dict.fromkeys(names)) or "none"


def _branch(agent: Agent, wanted: Any) -> Condition:
    names = list(wanted) if isinstance(wanted, list | tuple) else [wanted]

    def worded(name: str | None) -> str:
        return "no branch" if name is None else f"branch '{name}'"

    return Condition(
        " or ".join(map(worded, names)),
        lambda since: agent.face.branch in names,
        lambda: f"it is in {worded(agent.face.branch)}" if agent.alive else "it has been removed",
        tuple(name for name in names if name is not None),
    )


def _branches(agent: Agent, names: Any) -> Condition:
    def holds(since: int) -> bool:
        taken = iter(agent.branches(since))
        return all(name in taken for name in names)

    def found() -> str:
        taken = agent.branches()
        return f"it took {'... ' if len(taken) > 12 else ''}{' > '.join(taken[-12:]) or 'none'}"

    wording, nodes = f"branches {' > '.join(names)}", tuple(dict.fromkeys(names))
    return Condition(wording, holds, found, nodes, is_lasting=True)


def _running(agent: Agent, name: str) -> Condition:
    nodes = {node.index for node in find_nodes(agent.spec.nodes, name)}
    return Condition(
        f"'{name}' running",
        lambda since: not nodes.isdisjoint(agent.running()),
        lambda: f"it is running {_listed(agent.face.active)}",
        (name,),
    )


def _interrupted(agent: Agent, name: str) -> Condition:
    nodes = {node.index for node in find_nodes(agent.spec.nodes, name)}
    return Condition(
        f"an interruption of '{name}'",
        lambda since: any(t > since and n in nodes for t, n, _ in agent.interruptions),
        lambda: f"its interruptions were {_listed(x[2] for x in agent.interruptions)}",
        (name,),
    )


def _order(agent: Agent, name: str) -> Condition:
    is_node = any(node.key == name for node in agent.spec.nodes)

    def holds(since: int) -> bool:
        if agent.spec.leaves[name].role != "order" and name not in agent.play.stubs.leaves:
            raise UsageError(
                f"'{name}' is a Python action, not an order. Stub it, or use 'running'."
            )
        return name in agent.orders()

    return Condition(
        f"the order '{name}'",
        holds,
        lambda: f"its orders were {_listed(agent.orders())}",
        (name,) if is_node else (),
    )


def _event(play: Play, agent: Agent | None, name: Any) -> Condition:
    if not isinstance(name, str):
        raise UsageError(f"'event' takes a name, not {name!r}")
    id = agent.id if agent else None
    return Condition(
        f"the event '{name}'",
        lambda since: play.last_event.get((name, id), since) > since,
        lambda: f"the events were {_listed(n for n, whose in play.last_event if whose == id)}",
    )


def _over(play: Play, wanted: bool) -> Condition:
    wording = "the game to be over" if wanted else "the game to go on"
    return Condition(wording, lambda since: play.over == wanted, lambda: "")


def _check(play: Play, agent: Agent | None, test: Any) -> Condition:
    if callable(test):
        return Condition(_wording(test), lambda since: bool(test()), lambda: "")
    if isinstance(test, str):
        report = Report()
        report.sources["<check>"] = test
        with report.recovering():
            test = (agent or play).expression(Scalar(Position("<check>"), test), report)
        report.raise_errors()
    if not isinstance(test, Question):
        raise UsageError(f"{test!r} cannot be asked again. Give an expression, or 'lambda: ...'.")

    def holds(since: int) -> bool:
        return (agent is None or agent.alive) and test.ask()

    def found() -> str:
        is_gone = agent is not None and not agent.alive
        return "it has been removed" if is_gone else evidence(test.expr, test.trace)

    return Condition(test.expr.text, holds, found)


def _wording(function: Callable[[], Any]) -> str:
    name = getattr(function, "__name__", repr(function))
    if name != "<lambda>":
        return f"{name}()"
    try:
        return f"the lambda on line {inspect.getsourcelines(function)[1]}"
    except (OSError, TypeError):
        return "the lambda"


_ABOUT_AN_AGENT: dict[str, Callable[[Agent, Any], Condition]] = {
    "branch": _branch,
    "branches": _branches,
    "running": _running,
    "interrupted": _interrupted,
    "order": _order,
}
