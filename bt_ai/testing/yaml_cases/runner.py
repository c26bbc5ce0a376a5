"""Running a YAML test."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from bt_ai.authoring.case_files import find_near
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.diagnostics import Fault, Report
from bt_ai.language.yaml.literals import as_flag, literal
from bt_ai.language.yaml.values import Scalar, as_text
from bt_ai.runtime.brain import Tree, load
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.simulation import run_of
from bt_ai.testing.kit import assertions
from bt_ai.testing.kit.assertions import Claim, Invariant
from bt_ai.testing.kit.harness import CheckedEachTick, Harness, TrackedAgent
from bt_ai.testing.kit.solo import Solo
from bt_ai.testing.kit.stage import Actor, Stage
from bt_ai.testing.kit.time_spans import TimeSpan
from bt_ai.testing.yaml_cases.case_parts import (
    located,
    names_in,
    placement_of,
    snapshot_of,
    stage_source_of,
    stubbed_names,
)
from bt_ai.testing.yaml_cases.cases import Case, CaseStep, Given, Send, Values, WrittenClaim
from bt_ai.testing.yaml_cases.checker import check_case
from bt_ai.testing.yaml_cases.start_snapshots import start_from
from bt_ai.world.geometry import direction


def run_case(case: Case, seed: int, engine: str, register: Callable[[Harness], None]) -> None:
    """Raises LoadError for a fault in the file, and UnmetExpectation if the test fails."""
    leaves, report = check_case(case, LoadOptions()), case.report()
    # What is stubbed only later, or only for some, must still be known when the tree is loaded.
    unwritten = stubbed_names(case)
    with report.recovering():
        runner = _Runner(case, report, _start(case, leaves, unwritten, seed, engine))
        register(runner.harness)
        for step in case.steps:
            runner.take(step)
        if case.golden:
            runner.harness.golden(runner.harness, None)
    report.raise_errors()


def _start(
    case: Case, leaves: tuple[Any, ...], unwritten: list[str], seed: int, engine: str
) -> Stage | Solo:
    if not case.has_world:

        def read(harness: Harness) -> Tree:
            path = find_near(case.sources[0].text, case.path.parent)
            return load(path, leaves=harness.stubs.offered(leaves))

        params = {key.text: value for key, value in case.params.items()}
        return Solo(read, {}, case.rate, SimpleNamespace(), seed, params, {}, unwritten)
    stage_source = stage_source_of(case)
    stage = Stage(
        lambda harness: stage_source.read(LoadOptions(harness.stubs.offered(leaves))),
        {}, seed, engine, case.empty, unwritten,
    )  # fmt: skip
    if case.snapshot is not None:
        with located(case.snapshot.at):
            start_from(stage, snapshot_of(case, case.snapshot))
    return stage


class _ForEvery:
    """An `always` or a `never` about each agent of a kind, from when it is first in play."""

    def __init__(
        self, stage: Stage, kind: Scalar, make: Callable[[TrackedAgent], Invariant]
    ) -> None:
        self._stage, self._kind, self._make = stage, kind, make
        self._by_id: dict[int, Invariant] = {}
        self.checked = False

    def check(self) -> None:
        for actor in self._stage.entities(self._kind.text):
            if actor.id not in self._by_id:
                self._by_id[actor.id] = self._make(actor._own)
            if actor.present:
                self._by_id[actor.id].check()
                self.checked = True

    def finish(self) -> None:
        if not self.checked:
            raise Fault(
                self._kind.at, f"there was no '{self._kind.text}' to check", "Add one to 'given'."
            )
        next(each for each in self._by_id.values() if each.checked).finish()


class _Runner:
    """Carries out the steps of one YAML test on its tree or simulation."""

    def __init__(self, case: Case, report: Report, tested: Stage | Solo) -> None:
        self._case, self._report, self._tested = case, report, tested
        self.harness: Harness = tested._harness
        self._first: TrackedAgent | None = tested._agent

    def take(self, step: CaseStep) -> None:
        with located(step.at):
            self._arrange(step)
            harness, claims = self.harness, step.claims
            harness.invariants = [
                self._invariant(claim, word == "always")
                for word in ("always", "never")
                for claim in claims.get(word, ())
            ]
            # Found before the run, since 'the first tank' may be gone after it.
            expected = [
                self._claim(claim) if not claim.every and self._is_here(claim) else claim
                for claim in claims.get("expect", ())
            ]
            assertions.run(
                harness, step.spans.get("after", TimeSpan("eventually" not in claims, True))
            )
            for claim in claims.get("eventually", ()):
                within = claim.within or step.spans.get("within", assertions.DEFAULT_WITHIN)
                self._claim(claim).run_until(within)
            for invariant in harness.invariants:
                invariant.finish()
            for each in expected:
                for one in [each] if isinstance(each, Claim) else self._claims_now(each):
                    one.require()

    def _claims_now(self, claim: WrittenClaim) -> list[Claim]:
        if not isinstance(self._tested, Stage) or (kind := claim.every) is None:
            return [self._claim(claim)]
        if not (actors := [actor for actor in self._tested.entities(kind.text) if actor.present]):
            raise Fault(kind.at, f"there is no '{kind.text}' to check", "Add one to 'given'.")
        return [self._about(claim, actor._own) for actor in actors]

    def _invariant(self, claim: WrittenClaim, wanted: bool) -> CheckedEachTick:
        if not isinstance(self._tested, Stage) or claim.every is None:
            return Invariant(self._claim(claim), wanted)
        if "misbehaves" in claim.conditions:
            self.harness.monitor()
        return _ForEvery(
            self._tested, claim.every, lambda agent: Invariant(self._about(claim, agent), wanted)
        )

    def _arrange(self, step: CaseStep) -> None:
        tested, values = self._tested, step.values
        if isinstance(tested, Stage):
            added = [(given, self._add(given, tested)) for given in step.given]
            for name in step.remove:
                tested.remove(
                    int(name.text) if name.text.isdecimal() else self.harness.names[name.text]
                )
        else:
            added = []
            vars(tested.agent).update(self._resolved(values.get("self", {})))
            tested.blackboard.update(self._resolved(values.get("blackboard", {})))
        tested.shared.update(self._resolved(values.get("shared", {})))
        for stubbed, results in self._resolved(values.get("stub", {})).items():
            tested.stub(stubbed, results)
        for given, actors in added:
            for actor in actors:
                with located(given.at):
                    self._change(given, actor)
        for send in step.sends:
            with located(send.name.at):
                self._send(send)

    def _send(self, send: Send) -> None:
        tested, name = self._tested, send.name.text
        value = self._resolved({send.name: send.value})[name]
        if not isinstance(tested, Stage):
            tested.send(name, value, None if send.sender is None else literal(send.sender))
            return
        written = send.sender and Scalar(send.sender.at, as_text(send.sender, "'sender'"))
        sender = self._one(written) if written else None
        if send.to is None:
            receivers = [tested.entity(self._first.id)] if self._first else []
        elif send.to.text in self.harness.names or send.to.text.isdecimal():
            receivers = [self._one(send.to)]
        else:
            receivers = tested.entities(send.to.text) or [self._one(send.to)]
        for receiver in receivers:
            Entity.send(receiver, name, value, sender)  # only some of a kind may listen for it

    def _one(self, who: Scalar) -> Actor:
        if not (found := self._candidates(who)):
            message = f"there is no '{who.text}' at tick {self.harness.tick}"
            raise Fault(who.at, message, "Add it to 'given'.")
        return found[0]

    def _add(self, given: Given, stage: Stage) -> list[Actor]:
        placement = placement_of(given, run_of(stage).spec, self._report)
        points = placement.get("points") or (None,)
        if given.kind is None:
            actor = self.harness.names[given.name.text if given.name else ""]
            with located(given.at):
                actor.position = points[0] or actor.position
            return [actor]
        count = placement.get("count", 1)
        actors = [stage.spawn(given.kind.text, points[n % len(points)]) for n in range(count)]
        if given.name is not None:
            self.harness.names[given.name.text] = actors[0]
        if self._first is None and actors and actors[0]._own.has_tree:
            self._first = actors[0]._own
        return actors

    def _change(self, given: Given, actor: Actor) -> None:
        if "heading" in given.placement:
            actor.heading = given.placement["heading"]
        if "speed" in given.placement:
            actor.velocity = direction(actor.heading) * given.placement["speed"]
        for column, value in self._resolved(given.columns).items():
            setattr(actor, column, value)
        actor.blackboard.update(self._resolved(given.blackboard))
        for name, results in self._resolved(given.stubs).items():
            actor.stub(name, results)

    def _resolved(self, values: Values) -> dict[str, Any]:
        """With entities in place of their names, and no list shared with another seed's run."""

        def resolve(value: Any) -> Any:
            if isinstance(value, list):
                return [resolve(item) for item in value]
            if isinstance(value, dict):
                return {key: resolve(item) for key, item in value.items()}
            return self.harness.names.get(value, value) if isinstance(value, str) else value

        return {key.text: resolve(value) for key, value in values.items()}

    def _candidates(self, who: Scalar) -> list[Actor]:
        stage = self._tested
        assert isinstance(stage, Stage)
        if who.text in self.harness.names:
            return [self.harness.names[who.text]]
        return stage._first_of(int(who.text) if who.text.isdecimal() else who.text)

    def _is_here(self, claim: WrittenClaim) -> bool:
        return claim.who is None or claim.who.text == "stage" or bool(self._candidates(claim.who))

    def _claim(self, claim: WrittenClaim) -> Claim:
        who, agent = claim.who, self._first
        if who is not None:
            agent = None if who.text == "stage" else self._one(who)._own
        return self._about(claim, agent)

    def _about(self, claim: WrittenClaim, agent: TrackedAgent | None) -> Claim:
        harness = self.harness
        given: dict[str, Any] = {
            word: [(agent or harness).expression(each, self._report) for each in written]
            if word == "check"
            else names_in(word, written)
            for word, written in claim.conditions.items()
        }
        if "over" in given:
            given["over"] = [as_flag(each, "'over'") for each in claim.conditions["over"]]
        with located(claim.at):
            return Claim(harness, agent, None, given, f"{claim.at}: ")
