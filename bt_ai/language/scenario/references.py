"""Checks of what expressions name in their scenario: kinds, entities' fields, places and paths."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from bt_ai.declarations.pack import columns_with
from bt_ai.language.agent.spec import AgentSpec, branch_indices
from bt_ai.language.diagnostics import Position, Report, suggest
from bt_ai.language.expressions.expr import FOR_EACH_ITEM, Expr
from bt_ai.language.expressions.operands import NOUNS
from bt_ai.language.scenario.spec import Archetype, ScenarioSpec

ENTITY_FIELDS = ("kind", "variant", "speed", "branch")
"""What every entity has besides its columns."""
_FIND_A_KIND = ("nearest", "farthest", "seen")
"""The senses that give an entity of the kind that they are asked about."""


def kinds_named(
    agent: AgentSpec, params: Mapping[str, Any], known: Collection[str]
) -> Iterator[tuple[str, Position]]:
    """The kinds that an agent asks about, by name or through a param or a key's starting value."""
    writes = [*agent.remember, *(pair for node in agent.nodes for pair in node.arguments)]
    texts = {key for key, expr in writes if expr.type in ("text", "any", "list")}
    for part in agent.expressions():
        if part.op == "word" and part.type == "kind":
            yield part.value, part.at
        elif part.op == "kind" and part.value not in known:
            value = {**agent.blackboard, **params}.get(part.value)
            if isinstance(value, str):
                yield value, part.at
            elif part.type == "kind" and part.value not in texts and not isinstance(value, list):
                yield part.value, part.at


def check_references(spec: ScenarioSpec, report: Report) -> None:
    for agent in spec.agents():
        checker = _Checker(spec, dict(agent.remember), report)
        for expr in _outermost(list(agent.expressions())):
            checker.check(expr, None)
    if spec.end_when is not None:
        check_expression(spec.end_when, spec, report)


def check_expression(expr: Expr, spec: ScenarioSpec, report: Report) -> None:
    """For one that is in no agent's file."""
    _Checker(spec, {}, report).check(expr, None)


def _outermost(parts: list[Expr]) -> list[Expr]:
    inner = {id(arg) for part in parts for arg in part.args}
    return [part for part in parts if id(part) not in inner]


def _declared(owner: Archetype) -> list[str]:
    return [*owner.params, *(owner.agent.blackboard if owner.agent else owner.blackboard)]


class _Checker:
    """Checks the kinds and fields that expressions name against their scenario.

    It follows a value back to the kinds that it can be of, as far as that is plain.
    """

    def __init__(self, spec: ScenarioSpec, remembered: dict[str, Expr], report: Report) -> None:
        self._spec, self._remembered, self._report = spec, remembered, report
        self._of_key: dict[str, frozenset[str] | None] = {}

    def check(self, expr: Expr, among: Expr | None) -> None:
        """`among` is what the innermost query looks among."""
        if expr.op in ("places", "paths"):
            known = getattr(self._spec, expr.op)
            if expr.value not in known:
                fix = suggest(expr.value, known, f"Add it under '{expr.op}:' in the scenario.")
                self._report.error(expr.at, f"this scenario has no {expr.text}", fix)
        elif expr.op == "field" and (kinds := self._kinds(expr.args[0], among)):
            self._check_field(expr, kinds)
        elif expr.op in ("==", "!="):
            left, right = expr.args
            self._check_compared(left, right, among)
            self._check_compared(right, left, among)
        for place, arg in enumerate(expr.args):
            is_for_items = expr.op == "query" and expr.names[place] in FOR_EACH_ITEM
            self.check(arg, expr.args[0] if is_for_items else among)

    def _kinds(self, expr: Expr, among: Expr | None) -> frozenset[str] | None:
        """None if it may be no entity. A word that is no kind stands for any entity."""
        if expr.op == "it":
            return self._members(among) if among else None
        if expr.op == "query":
            return self._members(expr.args[0]) if expr.value == "best" else None
        if expr.op == "key" and expr.value in self._remembered:
            if expr.value not in self._of_key:
                self._of_key[expr.value] = None  # for a key that is made from itself
                self._of_key[expr.value] = self._kinds(self._remembered[expr.value], None)
            return self._of_key[expr.value]
        if expr.op in ("or", "if"):
            found = [self._kinds(arg, among) for arg in expr.args[:: 2 if expr.op == "if" else 1]]
            return None if None in found else frozenset().union(*filter(None, found))
        if expr.op == "call" and expr.value in _FIND_A_KIND and (kind := expr.named("kind")):
            return (self._members(kind) or frozenset([""])) if expr.type == "entity" else None
        return {"entity": frozenset([""]), "none": frozenset[str]()}.get(expr.type)

    def _members(self, among: Expr) -> frozenset[str] | None:
        is_kind = among.op == "word" or (among.op == "kind" and among.value in self._spec.kinds())
        return frozenset([among.value]) if is_kind else None

    def _owners(self, kinds: frozenset[str]) -> list[Archetype]:
        is_anyone = not kinds <= set(self._spec.kinds())
        return [
            archetype
            for archetype in self._spec.archetypes.values()
            if is_anyone or not kinds.isdisjoint((archetype.kind, archetype.variant))
        ]

    def _check_compared(self, field: Expr, other: Expr, among: Expr | None) -> None:
        """Another's `branch` is text, and can equal only the name of one of its branches."""
        if field.op != "field" or field.value != "branch":
            return
        kinds = self._kinds(field.args[0], among)
        # The branches of a kind that is absent, as when an agent is edited alone, are unknown.
        owners = self._owners(kinds) if kinds and kinds <= set(self._spec.kinds()) else []
        agents = [owner.agent for owner in owners if owner.agent]
        if not agents or any("branch" in _declared(owner) for owner in owners):
            return
        names = [agent.nodes[i].name for agent in agents for i in branch_indices(agent.nodes)]
        if other.type in ("number", "flag", "point", "list", "entity"):
            message = f"{field.text} is text, but {other.text} is {NOUNS[other.type]}"
            self._report.error(other.at, message, f"For text write it in quotes: '{other.text}'.")
        elif other.op == "const" and other.type == "text" and other.value not in names:
            message = f"{field.text} is never '{other.value}'"
            self._report.error(other.at, message, suggest(other.value, names))

    def _check_field(self, expr: Expr, kinds: frozenset[str]) -> None:
        spec, owners = self._spec, self._owners(kinds)
        is_anyone = not kinds <= set(spec.kinds())
        spawned = {spawn.archetype for spawn in spec.spawns if spawn.count}
        groups = {"", *(group for pack in spec.packs for group in pack.groups)}
        if kinds - groups - set(spec.kinds()) or not any(
            o.agent or o.name in spawned for o in owners
        ):
            return  # of a kind that is absent or only named, nothing is known
        columns = columns_with(spec.packs)
        known = [*ENTITY_FIELDS, *(column.name for column in columns)]
        known += [name for owner in owners for name in _declared(owner)]
        if expr.value not in known:
            who = "no entity has" if is_anyone else f"{' or '.join(sorted(kinds))} has no"
            fix = suggest(expr.value, known, "Declare it under its 'params' or 'blackboard'.")
            self._report.error(expr.at, f"{who} '{expr.value}'", fix)
