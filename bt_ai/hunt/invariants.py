"""The user's own invariants, from `--never` and a scenario's `never`, checked after each tick."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bt_ai.authoring.mentions import Mentions
from bt_ai.authoring.world_expressions import check_in_scenario
from bt_ai.errors import Error
from bt_ai.language.diagnostics import Fault, Position, Report, suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.scenario.never import read_never
from bt_ai.language.scenario.spec import Never, ScenarioSpec
from bt_ai.language.yaml.values import Scalar
from bt_ai.misbehaviour.findings import NEVER, Incident
from bt_ai.runtime.environment import Environment
from bt_ai.runtime.evidence import evidence
from bt_ai.runtime.scalar import ScalarCompiler, Test
from bt_ai.runtime.trace import Trace
from bt_ai.simulation.population import Population
from bt_ai.simulation.run import Run
from bt_ai.testing.kit.check_reader import metrics_read, read_check, read_stage_check, senses_of
from bt_ai.testing.kit.stage_harness import environment_of
from bt_ai.testing.yaml_cases.case_parts import located


class NeverRule(NamedTuple):
    """An expression that must never hold, of one archetype's agents or else of the world."""

    archetype: str
    expr: Expr
    text: str
    """As it was written, since a test must be able to say it again."""


def read_invariants(spec: ScenarioSpec, typed: Iterable[str] = ()) -> list[NeverRule]:
    """The scenario's own, and those typed after `--never`. Raises LoadError."""
    report, written = Report(), list(spec.never)
    report.sources |= spec.sources
    for number, text in enumerate(typed):
        at = Position(f"--never #{number + 1}" if number else "--never")
        report.sources[at.file] = text
        with report.recovering():
            written += read_never(Scalar(at, text, quoted=True))
    invariants = []
    for never in written:
        with report.recovering():
            invariants += _read(never, spec, report)
    report.raise_errors()
    return invariants


def _read(never: Never, spec: ScenarioSpec, report: Report) -> list[NeverRule]:
    written, kind = never.expression, never.kind
    if kind is None:
        found = [NeverRule("", read_stage_check(written, spec, report), written.text)]
    elif kind.text not in spec.kinds():
        fix = suggest(kind.text, spec.kinds())
        raise Fault(kind.at, f"this scenario has no '{kind.text}'", fix)
    else:
        found = [
            NeverRule(name, read_check(written, each.agent, (), report, True), written.text)
            for name, each in spec.archetypes.items()
            if each.agent and kind.text in (each.kind, each.variant)
        ]
        if not found:
            fix = f"Write count({kind.text}, where=...) > 0, with no kind before it."
            raise Fault(kind.at, f"'{kind.text}' has no tree", fix)
    for archetype, expr, _ in found:
        check_in_scenario(expr, spec)
        for name in metrics_read(expr, spec.archetypes[archetype].agent if archetype else None):
            with located(name.at):
                Mentions(spec).require_event(name.value, "metric")
    return found


class InvariantWatcher:
    """Adds to `findings` the first tick at which each invariant is broken for each agent."""

    def __init__(self, run: Run, invariants: Sequence[NeverRule], findings: list[Incident]) -> None:
        self._run, self._findings = run, findings
        self._tests = [(each, self._compile(each)) for each in invariants]
        self._broken: set[tuple[str, int]] = set()
        self._environments: dict[int, Environment] = {}
        if invariants:
            run.watchers.append(self._check)

    def _compile(self, invariant: NeverRule) -> Test:
        if not invariant.archetype:
            return self._run.compiler().test(invariant.expr)
        population = self._run.groups[invariant.archetype]
        leaves = senses_of(population.spec, True)
        return ScalarCompiler(leaves, population.senses).test(invariant.expr)

    def _check(self, run: Run) -> None:
        if len(self._environments) > 2 * len(run.world):  # most are of agents who have left
            self._environments.clear()
        for invariant, test in self._tests:
            if invariant.archetype:
                self._check_agents(invariant, test, run.groups[invariant.archetype])
            else:
                self._judge(invariant, test, run.environment())
        run.world.changed()  # so that nothing worked out here is used by the next tick

    def _check_agents(self, invariant: NeverRule, test: Test, population: Population) -> None:
        world, environments = self._run.world, self._environments
        rows = world.rows_of(population.members)
        rows = rows[world["present"][rows]]
        population.senses.begin(rows)
        try:
            for place, id in enumerate(world.id[rows].tolist()):
                if id not in environments:
                    environments[id] = environment_of(population, self._run.entity(id), {})
                environments[id].place = place
                self._judge(invariant, test, environments[id])
        finally:
            population.senses.end()

    def _judge(self, invariant: NeverRule, test: Test, environment: Environment) -> None:
        if (invariant.text, environment.id) in self._broken:
            return
        run, expr, id = self._run, invariant.expr, environment.id
        environment.seen = {}
        try:
            if not test(environment):
                return
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise InvariantError(
                f"{expr.at}: it failed on tick {run.world.tick}: {problem}"
            ) from error
        self._broken.add((invariant.text, id))
        words = f"{invariant.text} held: {evidence(expr, Trace(seen=environment.seen))}"
        kind, node = (run.entity(id).variant, run.entity(id).branch or "") if id else ("", "")
        self._findings.append(
            Incident(NEVER, run.world.tick, words, id, kind, node, str(expr.at), invariant.text)
        )


class InvariantError(Error):
    """An invariant could not be evaluated, which is no fault of the game's."""
