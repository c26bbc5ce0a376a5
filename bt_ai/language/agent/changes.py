"""A variant's `changes`: nodes to add to its base's tree, to replace or to remove, by name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from bt_ai.language.agent.grammar import CHANGE_KEYS, OPTIONS
from bt_ai.language.agent.node_keys import option_of
from bt_ai.language.diagnostics import Fault, Position, Report, suggest
from bt_ai.language.yaml.values import Scalar, Value, YamlMap, as_items, as_text, fields

PARTNERS = {"before": "add", "after": "add", "replace": "with", "remove": ""}
_FORMS = (
    "Write {before: NAME, add: NODE}, {after: NAME, add: NODE}, {replace: NAME, with: NODE} "
    "or {remove: NAME}."
)


@dataclass(eq=False)
class Change:
    """One item of `changes`, and the written nodes to which it has been applied."""

    verb: str
    name: str
    at: Position
    node: Value | None
    found: set[Position] = field(default_factory=set)


Pending = tuple[Value, Sequence[Change]]
"""A written node, and the changes that may apply inside it."""


def read_changes(section: Value | None, report: Report) -> list[Change]:
    changes = []
    for item in as_items(section):
        with report.recovering():
            found = fields(item, "a change", CHANGE_KEYS, report)
            verb = next((word for word in found if word in PARTNERS), "")
            if not verb or found.keys() != {verb, PARTNERS[verb] or verb}:
                raise Fault(item.at, "this is not a change", _FORMS)
            name = as_text(found[verb], f"'{verb}'")
            changes.append(Change(verb, name, found[verb].at, found.get(PARTNERS[verb])))
    return changes


def written_name(node: Value) -> str:
    """What a node will be called: its `name`, or else its node key."""
    if isinstance(named := option_of(node, "name"), Scalar):
        return named.text.strip()
    if isinstance(node, YamlMap):
        keys = [key.text for key, _ in node]
        return next((key for key in keys if key.lower() not in OPTIONS), keys[0] if keys else "")
    return node.text if isinstance(node, Scalar) else ""


def changed(items: Iterable[Value], changes: Sequence[Change]) -> list[Pending]:
    """Siblings with the changes made. A new node is open only to later changes."""
    pending: list[Pending] = [(item, changes) for item in items]
    for number, change in enumerate(changes):
        before, pending = pending, []
        for each in before:
            if written_name(each[0]) != change.name:
                pending.append(each)
                continue
            change.found.add(each[0].at)
            new = [] if change.node is None else [(_new_node(change), changes[number + 1 :])]
            pending += {"before": [*new, each], "after": [each, *new]}.get(change.verb, new)
    return pending


def changed_alone(item: Value, changes: Sequence[Change]) -> Pending:
    """As `changed`, for a node that can have no siblings."""
    pending = changed([item], changes)
    if len(pending) != 1:
        change = next(each for each in changes if item.at in each.found and each.verb != "replace")
        fix = f"Write {{replace: {change.name}, with: NODE}}."
        raise Fault(change.at, f"'{change.name}' is not in a list of nodes", fix)
    return pending[0]


def check_applied(changes: Iterable[Change], names: Iterable[str], report: Report) -> None:
    for change in changes:
        if not change.found:
            message = f"there is no node named '{change.name}'"
            report.error(change.at, message, suggest(change.name, names))
        elif len(change.found) > 1:
            places = " and ".join(at.brief for at in sorted(change.found)[:2])
            fix = "Give the one that you mean a 'name:' of its own."
            report.error(change.at, f"several nodes are named '{change.name}': {places}", fix)


def _new_node(change: Change) -> Value:
    node = change.node
    assert node is not None
    if change.verb != "replace" or option_of(node, "name") is not None:
        return node
    name = (Scalar(node.at, "name"), Scalar(node.at, change.name))
    if isinstance(node, Scalar):
        return YamlMap(node.at, (name, (node, Scalar(node.at, ""))))
    return YamlMap(node.at, (name, *node.pairs)) if isinstance(node, YamlMap) else node
