"""Reads the `next` and `any` of a `states` node into Transitions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from bt_ai.language.agent.grammar import TRANSITION_KEYS
from bt_ai.language.agent.node_keys import option_of
from bt_ai.language.agent.node_values import read_listener, read_test, with_message
from bt_ai.language.agent.spec import Transition
from bt_ai.language.diagnostics import Fault, suggest
from bt_ai.language.expressions.durations import read_duration
from bt_ai.language.expressions.reader import ExpressionReader
from bt_ai.language.expressions.scope import Scope
from bt_ai.language.yaml.values import (
    Scalar,
    Value,
    YamlMap,
    as_choice,
    as_items,
    as_text,
    fields,
    written_as,
)


def entered_by_messages(sections: Iterable[Value | None]) -> set[str]:
    """The names of the states to which a transition with `on` leads."""
    items = (item for section in sections for item in as_items(section))
    targets = (option_of(item, "to") for item in items if option_of(item, "on") is not None)
    return {target.text.strip() for target in targets if isinstance(target, Scalar)}


class TransitionReader:
    """Reads the transitions of one `states` node."""

    def __init__(self, path: str, states: Sequence[str], disabled: Collection[str]) -> None:
        self._path, self._states, self._disabled = path, list(states), disabled

    def read(self, section: Value | None, source: int, scope: Scope) -> Iterator[Transition]:
        """`source` is the place of the state whose `next` it is, or -1 for `any`."""
        owner = self._states[source] if source >= 0 else ""
        for number, item in enumerate(as_items(section)):
            with scope.report.recovering():
                if transition := self._one(item, source, scope, f"{self._path} {owner} {number}"):
                    yield transition

    def _one(self, item: Value, source: int, scope: Scope, site: str) -> Transition | None:
        if not isinstance(item, YamlMap):
            raise Fault(item.at, "this is not a transition", "Write {to: STATE, if: CONDITION}.")
        given = fields(
            item, "a transition", TRANSITION_KEYS, scope.report, {"while": "Write 'if'."}
        )
        if "to" not in given:
            raise Fault(item.at, "this transition leads nowhere", "Add 'to: STATE'.")
        name, reader = as_text(given["to"], "'to'"), ExpressionReader(scope, site)
        if name not in self._states:
            if name in self._disabled:
                return None
            raise Fault(given["to"].at, f"there is no state '{name}'", suggest(name, self._states))
        if self._states.count(name) > 1:
            fix = "Give each a 'name:' of its own."
            raise Fault(given["to"].at, f"several states are named '{name}'", fix)
        found: dict[str, Any] = {}
        if "after" in given:
            found["after"], found["in_ticks"] = read_duration(given["after"], reader)
        if "result" in given:
            result = as_choice(given["result"], "'result'", TRANSITION_KEYS["result"].choices)
            found["result"] = reader.make("word", given["result"].at, result, type="text")
        if "on" in given:
            found["on"] = read_listener(given, reader, f"{self._path} next")
            scope = with_message(scope, found["on"].path)
        elif "keep" in given:
            raise Fault(given["keep"].at, "'keep' means nothing without 'on'", "Remove it.")
        if "if" in given:
            found["test"] = read_test(given["if"], ExpressionReader(scope, f"{site} if"), "'if'")
        text = ", ".join(
            f"{key} {written_as(value)}" for key, value in given.items() if key != "to"
        )
        to = reader.make("word", item.at, name, type="text")
        return Transition(source, self._states.index(name), to, text=text, **found)
