"""Checks each name and expression in a YAML test against the files that it runs on."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from bt_ai.authoring.mentions import Mentions
from bt_ai.authoring.world_expressions import check_in_scenario
from bt_ai.declarations.columns import Column
from bt_ai.declarations.leaves import Leaf
from bt_ai.declarations.pack import columns_with
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Fault, Report, suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.operands import NOUNS
from bt_ai.language.scenario.spec import Archetype, ScenarioSpec
from bt_ai.language.yaml.literals import as_flag, literal, type_of
from bt_ai.language.yaml.values import Scalar, as_text
from bt_ai.testing.kit.check_reader import (
    check_heard,
    check_names,
    checks_named,
    metrics_read,
    read_check,
    read_stage_check,
)
from bt_ai.testing.kit.stubs import StubResults, stub_target
from bt_ai.testing.yaml_cases.case_parts import located, names_in, placement_of, snapshot_of
from bt_ai.testing.yaml_cases.cases import Case, CaseStep, Given, Send, Values, WrittenClaim

_ASK_ABOUT_A_THING = (
    "Ask an agent about NAME.KEY, or the stage about count(KIND, where=it.KEY > 0)."
)


class NameChecker:
    """Checks the names in one test against the agent or the scenario that it runs on."""

    def __init__(self, case: Case, spec: AgentSpec | ScenarioSpec, report: Report) -> None:
        self._case, self._report, self._spec = case, report, spec
        self._mentions = Mentions(spec)
        self._checks: list[Expr] = []
        self._named: dict[str, Archetype] = {}
        self._first = spec if isinstance(spec, AgentSpec) else None

    def check(self) -> None:
        case = self._case
        if isinstance(self._spec, AgentSpec):
            self._keys(case.params, self._spec.params, "param")
        if case.snapshot is not None:
            with self._report.recovering():
                snapshot_of(case, case.snapshot)
        for step in case.steps:
            self._step(step)
        if isinstance(self._spec, AgentSpec) and not self._report.error_count:
            for owner in ("self",) if self._spec.shared else ("self", "shared"):
                for key in (key for step in case.steps for key in step.values.get(owner, ())):
                    with self._report.recovering(), located(key.at):
                        self._mentions.require_read(owner, key.text, self._checks)

    def _step(self, step: CaseStep) -> None:
        spec, report, errors_before = self._spec, self._report, self._report.error_count
        if isinstance(spec, ScenarioSpec):
            for given in step.given:
                with report.recovering():
                    self._add(given, spec)
            if report.error_count > errors_before:
                return  # all that is said of a faulty entity would be reported too
            for given in step.given:
                with report.recovering():
                    self._given(given, spec)
            names = (name for name in step.remove if not name.text.isdecimal())
            self._keys(dict.fromkeys(names), self._named, "name")
        else:
            self._keys(step.values.get("blackboard", {}), spec.blackboard, "blackboard key")
        if isinstance(spec, ScenarioSpec) or spec.shared:
            self._keys(step.values.get("shared", {}), spec.shared, "shared key")
        agents = spec.agents() if isinstance(spec, ScenarioSpec) else [spec]
        self._stubs(step.values.get("stub", {}), agents)
        for send in step.sends:
            with report.recovering():
                self._send(send)
        for claim in (claim for claims in step.claims.values() for claim in claims):
            with report.recovering():
                self._written_claim(claim)

    def _send(self, send: Send) -> None:
        agents, is_stage = self._agents_meant(send.to)
        spec = self._spec
        if isinstance(spec, ScenarioSpec) and send.to and send.to.text not in self._named:
            of_kind = [each for each in spec.agents() if send.to.text in (each.kind, each.name)]
            agents = of_kind or agents
        if is_stage or not agents:
            fix = "Add 'to:' with the name or kind of an agent."
            raise Fault((send.to or send.name).at, "a message needs an agent to go to", fix)
        with located(send.name.at):
            check_heard(agents, send.name.text)
        if send.sender is not None and isinstance(spec, ScenarioSpec):
            name = as_text(send.sender, "'sender'")
            if not name.isdecimal():
                self._keys({Scalar(send.sender.at, name): None}, self._named, "name")
        elif send.sender is not None:
            literal(send.sender)

    def _keys(self, values: Values, known: Collection[str], noun: str) -> None:
        for key in values:
            if key.text not in known:
                fix = suggest(key.text, known) or "There are none."
                self._report.error(key.at, f"unknown {noun} '{key.text}'", fix)

    def _stubs(self, stubs: Values, agents: list[AgentSpec]) -> None:
        for key, results in stubs.items():
            with self._report.recovering(), located(key.at):
                target = stub_target(agents, key.text)
                is_sense = isinstance(target, Leaf) and target.in_expressions
                StubResults(key.text, results, statuses=not is_sense)

    def _archetype_of(
        self, kind: Scalar, spec: ScenarioSpec, others: Collection[str] = ()
    ) -> Archetype:
        of_kind = [
            archetype for archetype in spec.archetypes.values() if archetype.kind == kind.text
        ]
        archetype = spec.archetypes.get(kind.text) or next(iter(of_kind), None)
        if archetype is None:
            fix = suggest(kind.text, [*others, *spec.kinds()])
            raise Fault(kind.at, f"this stage has no '{kind.text}'", fix)
        return archetype

    def _add(self, given: Given, spec: ScenarioSpec) -> None:
        placement_of(given, spec, self._report)
        if given.kind is None:
            self._keys({given.name: None} if given.name else {}, self._named, "name")
            return
        archetype = self._archetype_of(given.kind, spec)
        self._first = self._first or archetype.agent
        if (name := given.name) is not None:
            taken = [
                *self._named,
                *(key for a in spec.agents() for key in (*a.params, *a.blackboard)),
            ]
            taken += [n for a in spec.agents() for n, x in a.leaves.items() if x.in_expressions]
            if name.text in taken:
                raise Fault(name.at, f"'{name.text}' already has a meaning", "Choose another name.")
            self._named[name.text] = archetype

    def _given(self, given: Given, spec: ScenarioSpec) -> None:
        name = given.name.text if given.name else ""
        archetype = self._archetype_of(given.kind, spec) if given.kind else self._named[name]
        columns = columns_with(spec.packs)
        known = {c.name: c for c in columns if c.name not in ("id", "breed", "branch")}
        self._keys(given.columns, known, "column")
        for key, value in given.columns.items():
            if key.text in known:
                self._column(key, value, known[key.text])
        agent = archetype.agent
        self._keys(given.blackboard, (agent or archetype).blackboard, "blackboard key")
        if agent is not None:
            self._stubs(given.stubs, [agent])
        elif given.stubs:
            raise Fault(given.at, "this has no tree", "Remove its 'stub'.")

    def _column(self, key: Scalar, value: Any, column: Column) -> None:
        wanted, default = NOUNS[type_of(column.default)], column.default
        if column.word:
            fits, wanted = value is None or isinstance(value, str), "a word, or none"
        elif column.entity:
            fits = value is None or (isinstance(value, str) and value in self._named)
            wanted = "none, or the name of an entity in 'given'"
        elif isinstance(default, tuple):
            parts = value if isinstance(value, list | tuple) else ()
            fits = [type_of(part) for part in parts] == ["number"] * len(default)
        else:
            fits = type_of(value) == type_of(default)
            if type(default) is int:
                fits, wanted = fits and abs(value) < 2**63 and not value % 1, "a whole number"
        if not fits:
            self._report.error(key.at, f"'{key.text}' cannot take this", f"Give it {wanted}.")

    def _agents_meant(self, who: Scalar | None) -> tuple[list[AgentSpec], bool]:
        """The trees that it may have, and whether it is the stage."""
        spec = self._spec
        if who is None:
            return [self._first] if self._first else [], self._first is None
        if isinstance(spec, AgentSpec):
            raise Fault(who.at, "a tree has only its own agent", "Remove 'who'.")
        if who.text == "stage" or who.text.isdecimal():
            return ([], True) if who.text == "stage" else (spec.agents(), False)
        agent = (self._named.get(who.text) or self._archetype_of(who, spec, self._named)).agent
        return [agent] if agent else [], False

    def _written_claim(self, claim: WrittenClaim) -> None:
        agents, is_stage = self._agents_meant(claim.every or claim.who)
        for word, written in claim.conditions.items():
            for each, name in zip(written, names_in(word, written), strict=True):
                with self._report.recovering(), located(each.at):
                    if word == "check" and is_stage and isinstance(self._spec, ScenarioSpec):
                        self._expression(read_stage_check(each, self._spec, self._report), None)
                    elif word == "misbehaves" and isinstance(self._spec, AgentSpec):
                        raise Fault(each.at, "a tree has no body to misbehave", "Use a 'stage'.")
                    elif word == "misbehaves":
                        checks_named(each.text)
                    elif word == "event":
                        self._mentions.require_event(each.text)
                    elif word == "over" and isinstance(self._spec, AgentSpec):
                        raise Fault(each.at, "a tree has no game to be over", "Use a 'stage'.")
                    elif word == "over":
                        as_flag(each, "'over'")
                    elif not agents and claim.who and not is_stage:
                        raise Fault(each.at, f"'{claim.who.text}' has no tree", _ASK_ABOUT_A_THING)
                    elif not agents:
                        raise Fault(each.at, f"'{word}' is about an agent", "Name one with 'who'.")
                    elif len(agents) == 1:
                        self._condition(word, each, name, agents[0])

    def _condition(self, word: str, written: Scalar, name: str | None, agent: AgentSpec) -> None:
        if word != "check":
            check_names(agent, word, [name])
            return
        expr = read_check(written, agent, self._named, self._report, self._case.has_world)
        if isinstance(self._spec, ScenarioSpec):
            check_in_scenario(expr, self._spec)
        self._expression(expr, agent)

    def _expression(self, expr: Expr, agent: AgentSpec | None) -> None:
        self._checks += expr.walk()
        for name in metrics_read(expr, agent):
            with located(name.at):
                self._mentions.require_event(name.value, "metric")
