"""Reads a file of YAML tests. Names that only the agents' files can confirm stay as written."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.language.expressions.scope import declared_name
from bt_ai.language.landmarks import reference_in
from bt_ai.language.scenario.spawns import read_placement
from bt_ai.language.yaml.literals import as_flag, as_number, as_numbers, as_whole, literal
from bt_ai.language.yaml.reader import read_file
from bt_ai.language.yaml.values import (
    Scalar,
    Value,
    YamlList,
    YamlMap,
    as_items,
    as_pairs,
    as_text,
    fields,
    is_empty,
)
from bt_ai.plain import printable
from bt_ai.testing.kit.time_spans import read_span
from bt_ai.testing.yaml_cases import grammar
from bt_ai.testing.yaml_cases.cases import Case, CaseStep, Given, Send, Values, WrittenClaim

_MOST_SEEDS = 100_000
_NOT_GIVEN = {
    "body": "Write its fields under 'with'.",
    "params": "Write 'set: {KIND.PARAM: ...}' in the test, or give a variant as the kind.",
    "agent": "Write 'kind:' with the agent's name.",
}


def read_cases(path: Path) -> list[Case]:
    """Raises LoadError, with every fault that the file has by itself."""
    report = Report()
    document, cases = read_file(path, report), []
    with report.recovering():
        tests: tuple[Value, ...] = (document,)
        common: dict[str, Value] = {}
        if any(key.text.lower() == "tests" for key, _ in as_pairs(document, "a file of tests")):
            common = fields(document, "a file of tests", grammar.FILE_KEYS, report)
            if not (tests := as_items(common["tests"])):
                raise Fault(common["tests"].at, "'tests' is empty", "Add '- test: NAME' below it.")
        names = set()
        for test in tests:
            with report.recovering():
                cases.append(_Reader(path, report).case(test, common))
                if (name := cases[-1].name) in names:
                    raise Fault(test.at, f"two tests are called '{name}'", "Rename one.")
                names.add(name)
    report.raise_errors()
    return cases


def _word(value: Value, what: str) -> Scalar:
    return Scalar(value.at, as_text(value, what), isinstance(value, Scalar) and value.quoted)


def _words(value: Value | None, what: str) -> list[Scalar]:
    return [_word(item, what) for item in as_items(value)]


class _Reader:
    """Turns one test's YAML into a Case."""

    def __init__(self, path: Path, report: Report) -> None:
        self._path, self._report = path, report

    def case(self, test: Value, common: Mapping[str, Value]) -> Case:
        report, errors_before = self._report, self._report.error_count
        own = fields(test, "a test", grammar.TEST_KEYS, report)
        if "test" not in own:
            raise Fault(test.at, "the test has no name", "Add 'test: WHAT IT PROVES' at its top.")
        found = self._merged(common, own)
        if ("stage" in found) == ("tree" in found):
            fix = "Write 'stage: SCENARIO' for a world, or 'tree: AGENT.yaml' for none."
            raise Fault(test.at, "a test needs either 'stage' or 'tree'", fix)
        mode = "stage" if "stage" in found else "tree"
        sources = _words(found[mode], f"'{mode}'") if mode == "stage" else []
        steps = [self._step(test.at, found, mode)]
        for item in as_items(found.get("then")):
            with report.recovering():
                written = fields(item, "a step", grammar.STEP_KEYS, report)
                steps.append(self._step(item.at, written, mode))
        case = Case(
            printable(as_text(own["test"], "'test'")).replace("\n", " "),
            test.at, self._path, report.sources[test.at.file],
            mode == "stage", sources or [_word(found[mode], f"'{mode}'")], steps,
            empty="given" in found and "snapshot" not in found,
        )  # fmt: skip
        for key, value in found.items():
            with report.recovering():
                self._setting(case, key, value)
        says = case.golden or any(claim for step in steps for claim in step.claims.values())
        if not says and report.error_count == errors_before:
            fix = "Add 'expect', 'eventually', 'always' or 'never'."
            raise Fault(test.at, "this test expects nothing, so it cannot fail", fix)
        return case

    def _merged(self, common: Mapping[str, Value], own: Mapping[str, Value]) -> dict[str, Value]:
        replaced: tuple[str, ...] = ("stage", "tree") if own.keys() & {"stage", "tree"} else ()
        if replaced:  # a test with no world takes none of the file's keys for a stage, and so on
            replaced += grammar.ONLY_FOR["stage" if "tree" in own else "tree"]
        found = {key: value for key, value in common.items() if key not in replaced} | dict(own)
        for key in {"set", "stub", "params"} & common.keys() & own.keys():
            pairs = (*as_pairs(common[key], f"'{key}'"), *as_pairs(own[key], f"'{key}'"))
            found[key] = YamlMap(own[key].at, tuple({k.text: (k, v) for k, v in pairs}.values()))
        return found

    def _setting(self, case: Case, key: str, value: Value) -> None:
        what = f"'{key}'"
        if key in ("empty", "golden"):
            setattr(case, key, as_flag(value, what))
        elif key == "seeds" and isinstance(value, YamlList) and value.items:
            case.seeds = list(dict.fromkeys(as_whole(item, "a seed") for item in value.items))
        elif key == "seeds":
            if (count := as_whole(value, what, 1)) > _MOST_SEEDS:
                raise Fault(value.at, "these are too many seeds", f"For just one write [{count}].")
            case.seeds = list(range(count))
        elif key in ("leaves", "kinds"):
            setattr(case, key, _words(value, what))
        elif key == "set":
            case.settings = dict(as_pairs(value, what))
        elif key == "walls":
            case.walls = [as_numbers(wall, "a wall", "x1, y1, x2, y2") for wall in as_items(value)]
        elif key == "snapshot":
            case.snapshot = _word(value, what)
        elif key == "params":
            case.params = self._values(value, what)
        elif key == "rate":
            case.rate = as_number(value, what, 0.001)

    def _step(self, at: Position, found: Mapping[str, Value], mode: str) -> CaseStep:
        step, report = CaseStep(at), self._report
        other = "tree" if mode == "stage" else "stage"
        for key, value in found.items():
            with report.recovering():
                if key in grammar.ONLY_FOR[other]:
                    fix = "Use 'given' or 'set'." if mode == "stage" else "A tree has no world."
                    raise Fault(value.at, f"'{key}' goes with '{other}', not '{mode}'", fix)
                if key in grammar.CLAIMS and not as_items(value):
                    raise Fault(value.at, f"'{key}' is empty", "Write one such as {branch: NAME}.")
                if key in ("self", "blackboard", "shared", "stub"):
                    step.values[key] = self._values(value, f"'{key}'")
                elif key in ("after", "within"):
                    step.spans[key] = read_span(value, report)
                elif key == "send":
                    step.sends = [self._send(item, mode) for item in as_items(value)]
                elif key == "remove":
                    step.remove = _words(value, "'remove'")
                for item in as_items(value) if key in (*grammar.CLAIMS, "given") else ():
                    with report.recovering():
                        if key == "given":
                            step.given.append(self._given(item))
                        else:
                            step.claims.setdefault(key, []).append(self._written_claim(item, key))
        if "within" in found and "eventually" not in found:
            report.error(found["within"].at, "'within' goes with 'eventually'", "Use 'after'.")
        return step

    def _values(self, section: Value | None, what: str) -> Values:
        values = {}
        for key, value in as_pairs(section, what):
            with self._report.recovering():
                values[key] = literal(value)
        return values

    def _send(self, item: Value, mode: str) -> Send:
        if isinstance(item, Scalar):
            return Send(_word(item, "a message's name"))
        found = fields(item, "a message", grammar.SEND_KEYS, self._report)
        if "message" not in found:
            raise Fault(item.at, "'send' needs the message's name", "Add 'message: NAME'.")
        if "to" in found and mode == "tree":
            raise Fault(found["to"].at, "a tree has only its own agent", "Remove 'to'.")
        to, sender = _word(found["to"], "'to'") if "to" in found else None, found.get("sender")
        value = literal(found["value"]) if "value" in found else None
        sender = None if is_empty(sender) else sender
        return Send(_word(found["message"], "a message's name"), to, value, sender)

    def _given(self, item: Value) -> Given:
        written = fields(item, "an entity", grammar.ENTITY_KEYS, self._report, _NOT_GIVEN)
        found = {key: value for key, value in written.items() if not is_empty(value)}
        kind, name = (_word(found[k], f"'{k}'") if k in found else None for k in ("kind", "name"))
        landmark = found.pop("at") if any(map(reference_in, as_items(found.get("at")))) else None
        placement = read_placement(found, self._report)
        if kind is None and name is None:
            raise Fault(item.at, "an entity needs a kind", "Write {kind: NAME, at: [x, y]}.")
        if name is not None and placement.get("count", 1) != 1:
            raise Fault(name.at, "a name is for one entity", "Give each an item of its own.")
        if name is not None and declared_name(name) == "stage":
            raise Fault(name.at, "'stage' already has a meaning", "Choose another name.")
        columns, blackboard, stubs = (
            self._values(found.get(k), f"'{k}'") for k in ("with", "blackboard", "stub")
        )
        return Given(item.at, kind, name, placement, columns, blackboard, stubs, landmark)

    def _written_claim(self, item: Value, key: str) -> WrittenClaim:
        if isinstance(item, Scalar) and item.text == "over":
            return WrittenClaim(item.at, None, {"over": (Scalar(item.at, "true"),)})
        if isinstance(item, Scalar):
            return WrittenClaim(item.at, None, {"check": (_word(item, f"'{key}'"),)})
        errors_before = self._report.error_count
        found = fields(item, f"'{key}'", grammar.keys_of(key), self._report)
        within = read_span(found.pop("within"), self._report) if "within" in found else None
        who = _word(found.pop("who"), "'who'") if "who" in found else None
        if not found and self._report.error_count == errors_before:
            raise Fault(item.at, "this says nothing", "Add a condition, such as 'branch: NAME'.")
        conditions = {
            word: tuple(_words(value, f"'{word}'") or [_word(value, f"'{word}'")])
            for word, value in found.items()
        }
        claim = WrittenClaim(item.at, who, conditions, within)
        if claim.every and key == "eventually":
            raise Fault(
                item.at, "'eventually' is about one agent", "Give each a name, or count them."
            )
        return claim
