"""The conditions that a test can assert of an agent or a simulation.

Each knows what it found instead.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any

from py_trees.common import Status

from bt_ai.errors import UsageError
from bt_ai.language.agent.spec import branch_indices, branch_wrappers, find_nodes
from bt_ai.language.diagnostics import Position, Report, suggest
from bt_ai.language.yaml.values import Scalar
from bt_ai.misbehaviour.findings import CHECKS, Incident
from bt_ai.misbehaviour.signs import WINDOW_SECONDS
from bt_ai.runtime.evidence import evidence
from bt_ai.testing.kit.check_reader import check_names, checks_named, metrics_read
from bt_ai.testing.kit.condition_words import CONDITIONS
from bt_ai.testing.kit.harness import CheckExpression, Harness, TrackedAgent

_TAKE_A_LIST = ("branch", "branches", "misbehaves")
"""For any other word, a list is several conditions."""


@dataclass(frozen=True)
class Condition:
    """One thing that a test states, with its wording and a way to say what was found instead."""

    wording: str
    holds: Callable[[int], bool]
    """Given the tick after which events, interruptions and changes of branch count."""
    found: Callable[[], str]
    nodes: tuple[str, ...] = ()
    """The nodes to explain if it turns out wrong."""
    is_lasting: bool = False
    confirm: Callable[[], None] = lambda: None
    """Called once a claim has passed. Raises UsageError if that could not have been otherwise."""


def conditions(
    harness: Harness, agent: TrackedAgent | None, given: Mapping[str, Any]
) -> list[Condition]:
    found = []
    for word, value in given.items():
        if word not in CONDITIONS:
            raise UsageError(f"there is no condition '{word}'. {suggest(word, CONDITIONS)}")
        if agent is None and word not in ("check", "event", "misbehaves", "over"):
            raise UsageError(f"'{word}' is about one agent: ask it of an actor, not of the stage")
        if isinstance(value, list | tuple) and not value:
            raise UsageError(f"'{word}' is an empty list, which says nothing")
        several = isinstance(value, list | tuple) and word not in _TAKE_A_LIST
        for each in value if several else [value]:
            if word == "check":
                found.append(_check(harness, agent, each))
            elif word == "event":
                found.append(_event(harness, agent, each))
            elif word == "misbehaves":
                found.append(_misbehaves(harness, agent, each))
            elif word == "over":
                found.append(_over(harness, each))
            elif agent is not None:
                check_names(agent.spec, word, each)
                found.append(_ABOUT_AN_AGENT[word](agent, each))
    if not found:
        raise UsageError(f"nothing is asked. Give a condition: {', '.join(CONDITIONS)}.")
    return found


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"'{name}'" for name in dict.fromkeys(names)) or "none"


def _is_called(agent: TrackedAgent, branch: str | None, name: str | None) -> bool:
    """Whether a branch has this name. That of a node which wraps the branches fits them all."""
    if branch is None or branch == name:
        return branch == name
    nodes = agent.spec.nodes
    return name in branch_wrappers(nodes) and all(
        nodes[n].name != name for n in branch_indices(nodes)
    )


def _branch(agent: TrackedAgent, wanted: Any) -> Condition:
    names = list(wanted) if isinstance(wanted, list | tuple) else [wanted]

    def worded(name: str | None) -> str:
        return "no branch" if name is None else f"branch '{name}'"

    return Condition(
        " or ".join(map(worded, names)),
        lambda since: any(_is_called(agent, agent.brain_or_entity.branch, name) for name in names),
        lambda: (
            f"it is in {worded(agent.brain_or_entity.branch)}"
            if agent.alive
            else "it has been removed"
        ),
        tuple(name for name in names if name is not None),
    )


def _branches(agent: TrackedAgent, names: Any) -> Condition:
    def holds(since: int) -> bool:
        taken = iter(agent.branches(since))
        return all(any(_is_called(agent, branch, name) for branch in taken) for name in names)

    def found() -> str:
        taken = agent.branches()
        return f"it took {'... ' if len(taken) > 12 else ''}{' > '.join(taken[-12:]) or 'none'}"

    wording, nodes = f"branches {' > '.join(names)}", tuple(dict.fromkeys(names))
    return Condition(wording, holds, found, nodes, is_lasting=True)


def _running(agent: TrackedAgent, name: str) -> Condition:
    nodes = {node.index for node in find_nodes(agent.spec.nodes, name)}
    return Condition(
        f"'{name}' running",
        lambda since: not nodes.isdisjoint(agent.running()),
        lambda: f"it is running {_listed(agent.brain_or_entity.active)}",
        (name,),
    )


def _interrupted(agent: TrackedAgent, name: str) -> Condition:
    nodes = {node.index for node in find_nodes(agent.spec.nodes, name)}
    return Condition(
        f"an interruption of '{name}'",
        lambda since: any(t > since and n in nodes for t, n, _ in agent.interruptions),
        lambda: f"its interruptions were {_listed(x[2] for x in agent.interruptions)}",
        (name,),
    )


def _order(agent: TrackedAgent, name: str) -> Condition:
    is_node = any(node.key == name for node in agent.spec.nodes)

    def holds(since: int) -> bool:
        if agent.spec.leaves[name].role != "order" and name not in agent.harness.stubs.leaves:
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


def _event(harness: Harness, agent: TrackedAgent | None, name: Any) -> Condition:
    if not isinstance(name, str):
        raise UsageError(f"'event' takes a name, not {name!r}")
    id = agent.id if agent else None
    return Condition(
        f"the event '{name}'",
        lambda since: harness.last_event.get((name, id), since) > since,
        lambda: f"the events were {_listed(n for n, whose in harness.last_event if whose == id)}",
        confirm=lambda: _require_produced(harness, [name], "event"),
    )


def _require_produced(harness: Harness, names: Iterable[str], noun: str) -> None:
    for name in names:
        if (name, None) not in harness.last_event and not harness.stubs.may_emit():
            harness.mentions().require_event(name, noun)


def _misbehaves(harness: Harness, agent: TrackedAgent | None, wanted: object) -> Condition:
    checks, monitor = checks_named(wanted), harness.monitor()
    windows = monitor.windows

    def latest(since: int) -> Incident | None:
        recent = takewhile(lambda each: each.tick > since, reversed(monitor.findings))
        own = (each for each in recent if agent is None or each.agent == agent.id)
        return next((each for each in own if each.check in checks), None)

    def found() -> str:
        if (last := latest(-1)) is None:
            return "none was found"
        return f"{last.check} at '{last.node}' of {last.kind} {last.agent}: {last.words}"

    def confirm() -> None:
        is_slow = not checks <= {"in-wall", "error"}
        if is_slow and monitor.windows == windows and not (harness.over or latest(-1)):
            message = "the run was too short for anyone to be found stuck, dithering or jittering"
            raise UsageError(message, fix=f"Give it {WINDOW_SECONDS + 1} seconds or more.")

    named = "" if len(checks) == len(CHECKS) else f" ({', '.join(sorted(checks))})"
    return Condition(
        f"misbehaviour{named}", lambda since: bool(latest(since)), found, confirm=confirm
    )


def _over(harness: Harness, wanted: object) -> Condition:
    if wanted not in (True, False):
        raise UsageError(f"'over' takes True or False, not {wanted!r}")
    wording = "the game to be over" if wanted else "the game to go on"
    return Condition(wording, lambda since: harness.over == wanted, lambda: "")


def _check(harness: Harness, agent: TrackedAgent | None, test: Any) -> Condition:
    if callable(test):
        return Condition(_wording(test), lambda since: _truth(test), lambda: "")
    if isinstance(test, str):
        report = Report()
        report.sources["<check>"] = test
        with report.recovering():
            test = (agent or harness).expression(Scalar(Position("<check>"), test), report)
        report.raise_errors()
    if not isinstance(test, CheckExpression):
        raise UsageError(f"{test!r} cannot be asked again. Give an expression, or 'lambda: ...'.")

    def holds(since: int) -> bool:
        return (agent is None or agent.alive) and test.evaluate()

    def found() -> str:
        is_gone = agent is not None and not agent.alive
        return "it has been removed" if is_gone else evidence(test.expr, test.trace)

    metrics = [name.value for name in metrics_read(test.expr, agent.spec if agent else None)]
    confirm = partial(_require_produced, harness, metrics, "metric")
    return Condition(test.expr.text, holds, found, confirm=confirm)


def _truth(function: Callable[[], object]) -> bool:
    """What a test's function says. Some results are true to Python whatever they stand for."""
    result = function()
    if isinstance(result, Status):
        return result is Status.SUCCESS
    if inspect.iscoroutine(result):
        result.close()
        noun, fix = "a coroutine", "Make it a plain function."
    elif isinstance(result, Iterator):
        noun, fix = "a generator", "Put all(...) or any(...) around it."
    elif inspect.isroutine(result):
        noun, fix = "a function", "Call it."
    elif type(result) in (tuple, list) and _are_all_flags(result):
        noun, fix = "several conditions", "Join them with 'and', not with a comma."
    else:
        return bool(result)
    raise UsageError(f"{_wording(function)} gave {noun}, which would always hold", fix=fix)


def _are_all_flags(items: Any) -> bool:
    return bool(items) and all(type(item).__name__ == "bool" for item in items)  # numpy's too


def _wording(function: Callable[[], Any]) -> str:
    name = getattr(function, "__name__", repr(function))
    if name != "<lambda>":
        return f"{name}()"
    try:
        return f"the lambda on line {inspect.getsourcelines(function)[1]}"
    except (OSError, TypeError):
        return "the lambda"


_ABOUT_AN_AGENT: dict[str, Callable[[TrackedAgent, Any], Condition]] = {
    "branch": _branch,
    "branches": _branches,
    "running": _running,
    "interrupted": _interrupted,
    "order": _order,
}
