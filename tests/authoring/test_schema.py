import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from bt_ai.authoring.file_kinds import find_files
from bt_ai.cli.schema import schema_text
from bt_ai.language import catalogue

ROOT = Path(__file__).parents[2]
AGENT = "agent: a\nuses: [steering]\n"
SCENARIO = "scenario: s\n"
BROKEN = [
    "agent: a",
    "tree: idle",
    AGENT + "tree: idel",
    AGENT + "tree: seek",
    AGENT + "tree: idle\nparms: {}",
    AGENT + "tree: [idle]",
    AGENT + "tree: {selector: idle}",
    AGENT + "tree: {selector: [{sequnce: [idle]}]}",
    AGENT + "tree: {name: only}",
    AGENT + "tree: {idle: , wait: 1s}",
    AGENT + "tree: {timeout: 1s}",
    AGENT + "tree: {slot: x, do: idle}",
    AGENT + "tree: {retry: -1, do: idle}",
    AGENT + "tree: {wait: -1}",
    AGENT + "tree: {parallel: [idle], until: any}",
    AGENT + "tree: {parallel: [idle], memory: true}",
    AGENT + "tree: {seek: }",
    AGENT + "tree: {seek: {target: [1, 1], sped: 2}}",
    AGENT + "tree: {stop: [1, 2]}",
    AGENT + "tree: idle\nbody: {radius: -1}",
    AGENT + "tree: idle\nbody: {raduis: 1}",
    AGENT + "tree: idle\nlook: {colour: '#12'}",
    AGENT + "tree: idle\nsubtrees: {s: {params: {}}}",
    AGENT + "tree: s\nsubtrees: {s: {tree: {timeout: 1s}}}",
    "agent: a\nuses: [stearing]\ntree: idle",
    SCENARIO + "world: {edges: sticky}",
    SCENARIO + "world: {size: [1]}",
    SCENARIO + "spawn: [{count: 1}]",
    SCENARIO + "spawn: [{kind: rock, count: many}]",
    SCENARIO + "walls: [[1, 2, 3]]",
    SCENARIO + "rate: 0",
    SCENARIO + "ending: {}",
    "test: t\nstage: ripoff\nexpcet: true",
    "stage: ripoff\ntests: [{test: t, given: {kind: tank, were: [1, 1]}, expect: spare}]",
]
SOUND = [
    AGENT + "tree: {wander: }",
    AGENT + "tree: {invert: [{check: true}], name: 7, allow: constant}",
    AGENT + "tree: {repeat: forever, do: {wait: 1s..2s}}\nbody: {max_speed: 80..120}",
    AGENT + "tree: {utility: [{score: 1, seek: '(1, 2)'}], inertia: 0.1}",
    AGENT + "tree: {go: {to: [1, 1]}}\nsubtrees: {go: {params: {to: }, tree: {seek: to}}}",
    "stage: ripoff\ntests: [{test: t, given: {kind: tank}, after: 1s, expect: {branch: exit}}]",
    "subtrees: {rest: {tree: {wait: 2}}}",
    SCENARIO + "spawn: {kind: rock, at: [[1, 2], [3, 4]]}\nend: {after: 2s}\nallow: [unused x]",
]


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(schema_text())
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def faults(validator, text):
    document = yaml.safe_load(re.sub(r"\bon:", "'on':", text))  # editors read YAML 1.2
    return [error.message for error in validator.iter_errors(document)]


def test_every_bundled_file_passes(validator):
    files = find_files([*catalogue.folders(), ROOT / "examples"])
    files += sorted(ROOT.glob("tests/**/test_*.yaml"))
    found = {
        file.relative_to(ROOT): faults(validator, file.read_text(encoding="utf-8"))
        for file in files
    }
    assert "tank.yaml" in {file.name for file in found}
    assert {name: errors for name, errors in found.items() if errors} == {}


@pytest.mark.parametrize("text", BROKEN + SOUND)
def test_the_schema_and_the_loader_agree(project, validator, text):
    project.run("check", project.write("a.yaml", text), exit_code=int(text in BROKEN))
    assert bool(faults(validator, text)) == (text in BROKEN)


@pytest.mark.parametrize("named", [["."], ["a.yaml"], ["mine.py"], ["--leaves", "mine.py"]])
def test_it_has_the_users_own_leaves_and_their_docs(project, validator, named):
    project.write(
        "mine.py",
        '''
        from typing import Literal
        import bt_ai
        @bt_ai.action
        def bark(agent, volume: Literal["soft", "loud"] = "soft"):
            """Frighten the postman."""
        ''',
    )
    start = "agent: a\nuses: [./mine.py]\ntree: "
    project.write("a.yaml", start + "unfinished")
    text = project.run("schema", *named).stdout
    assert "Frighten the postman." in text
    own = Draft7Validator(json.loads(text))
    trees = ["bark", "{bark: loud}", "{bark: {volume: soft}}", "brak", "{bark: shrill}"]
    assert [not faults(own, start + tree) for tree in trees] == [True, True, True, False, False]
    assert not faults(validator, start + "bark"), "a schema not told of a file must trust it"
