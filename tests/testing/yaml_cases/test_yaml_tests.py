from pathlib import Path
from textwrap import dedent

import jsonschema
import pytest
import yaml

from bt_ai import LoadError
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.testing.yaml_cases.checker import check_file
from bt_ai.testing.yaml_cases.grammar import case_schema
from bt_ai.testing.yaml_cases.reader import read_cases
from bt_ai.testing.yaml_cases.runner import run_case
from support.outside import GUARD

pytest_plugins = ["pytester"]

SIX_LINES = """
    test: avoiding outranks attacking
    stage: ripoff
    given:
      - {kind: tank, at: [[500, 300], [510, 300]]}
      - {kind: player, at: [580, 300]}
    expect: {branch: avoid}
"""
EVERY_KEY = """
    doc: Shared keys.
    stage: ripoff
    set: {rules.waves: [], tank.attack_radius: 500}
    tests:
      - test: steps on a stage
        set: {tank.attack_radius: 10}
        walls: [[0, 0, 5, 5]]
        given:
          - {kind: canister, name: can, at: [900, 700], with: {radius: 3}}
          - {kind: tank, name: bob, at: [100, 100], heading: 90, speed: 120}
          - {kind: player, count: 2, at: [[300, 100], [700, 100]], with: {piloted: true}}
        expect: [assigned == can and self.speed > 100, {who: stage, check: count(player) == 2}]
        then:
          - given: {name: bob, at: [400, 400], stub: {distance: 1, nearest: can}}
            expect: {branch: avoid, interrupted: seek assigned, order: flee}
          - remove: can
            stub: {avoid: failure, attack: false, grab nearby canister: false}
            after: 2 ticks
            always: {who: tank, branch: [exit, attack]}
            never: {event: stolen}
      - test: a tree with no world
        tree: scout.yaml
        leaves: game.py
        rate: 10
        params: {limit: 5}
        self: {hp: 4}
        blackboard: {seen: true}
        shared: {alarm: true}
        stub: {unwritten: [running, success, failure]}
        eventually: {branch: none, branches: [hurt]}
        within: 0.3s
        expect: tick == 3
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="test_it.yaml"):
        (tmp_path / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return tmp_path / name

    write(GUARD, "guard.yaml")
    return write


def test_six_lines_pin_a_priority_in_the_file_that_ships(outside):
    outside.write("test_it.yaml", SIX_LINES)
    outside.pytest(passed=1)
    outside.write("test_it.yaml", SIX_LINES.replace("branch: avoid", "branch: attack"))
    printed = outside.printed(failed=1)
    assert "_ avoiding outranks attacking _" in printed
    assert "test_it.yaml:6:9: tank 4 at tick 1 (0.0167 s): expected branch 'attack'" in printed
    assert "attack was not reached: avoid ran first" in printed
    assert "bt-ai debug .bt-ai/failures/avoiding_outranks_attacking-" in printed


def test_seeds_and_golden_traces_work_in_yaml(outside):
    outside.write("test_it.yaml", "{test: calm, tree: guard.yaml, seeds: [2, 5], golden: true}")
    assert "_ calm[seed=5] _" in outside.printed(failed=2)
    outside.pytest("--bt-update-golden", passed=2)
    outside.pytest(passed=2)
    assert len(list(outside.path.glob("golden/*.txt"))) == 2


def test_a_slip_in_one_key_is_an_error_and_another_tools_file_is_left_alone(outside):
    outside.write("test_api.tavern.yaml", "test_name: x\nstages: [{request: {url: y}}]")
    outside.write("test_it.yaml", SIX_LINES.replace("stage:", "stgae:"))
    printed = outside.printed(errors=1)
    assert "test_it.yaml:2:1: error: a test has no key 'stgae'. Did you mean 'stage'?" in printed


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
def test_every_key_takes_effect(write, engine):
    write("import bt_ai\n@bt_ai.condition\ndef brave(agent): return agent.hp", "game.py")
    scout = """
        agent: scout
        params: {limit: 1}
        blackboard: {seen: false}
        tree:
          selector:
            - {name: hurt, while: self.hp < limit and seen and shared.alarm and brave, unwritten: }
    """
    write(scout, "scout.yaml")
    harnesses = []
    for case in read_cases(write(EVERY_KEY)):
        run_case(case, 0, engine, harnesses.append)
    assert [harness.tick for harness in harnesses] == [4, 3]


@pytest.mark.parametrize(
    "claim",
    [
        "expect: {branch: flee}",
        "expect: [hp == 100, hp == 1]",
        "always: tick < 3, after: 3 ticks",
        "never: tick == 3, eventually: tick == 4",
        "eventually: tick == 4, within: 3 ticks",
        "never: alarm, after: 0s",
        "then: [{expect: {running: wait}}]",
    ],
)
def test_each_claim_can_fail(write, claim):
    (case,) = read_cases(write(f"{{test: it, tree: guard.yaml, {claim}}}"))
    with pytest.raises(AssertionError, match=r"test_it\.yaml:1:\d+: "):
        run_case(case, 0, "py_trees", lambda harness: None)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("stage: ripoff", "stage: ripof", "2:8: .*Did you mean 'ripoff'"),
        ("stage: ripoff", "stage: gone.yaml", "2:8: error: there is no file 'gone.yaml'"),
        ("stage: ripoff", "tree: guard.yaml", "4:3: error: 'given' goes with 'stage'"),
        ("kind: player", "kind: playr", "5:12: .*Did you mean 'player'"),
        ("at: [580, 300]", "at: [580]", "5:24: error: 'at' must be a list of numbers"),
        ("at: [580, 300]", "with: {piloted: 3}", "5:27: error: 'piloted' cannot take this"),
        ("at: [580, 300]", "with: {position: [1]}", "5:27: error: 'position' cannot take this"),
        ("at: [580, 300]", "with: {towing: bob}", "5:27: .*the name of an entity"),
        ("at: [580, 300]", "blackboard: {targt: 1}", "5:33: .*Did you mean 'target'"),
        ("at: [580, 300]", "stub: {seek: yes}", "5:33: error: 'yes' could be a boolean"),
        ("at: [580, 300]", "name: towing", "5:26: error: 'towing' already has a meaning"),
        ("branch: avoid", "branch: avoyd", "6:18: .*Did you mean 'avoid'"),
        ("branch: avoid", "check: nearest(tnak)", "6:25: .*Did you mean 'tank'"),
        ("branch: avoid", "who: canister, order: seek", "6:32: error: 'canister' has no tree"),
        ("branch: avoid", "who: tank", "6:9: error: this says nothing"),
        ("expect: {branch: avoid}", "after: 2s", "1:1: error: this test expects nothing"),
        ("expect:", "after: 1,5s\nexpect:", "6:8: error: '1,5s' has a comma"),
        ("expect:", "within: 1s\nexpect:", "6:9: error: 'within' goes with 'eventually'"),
        ("expect:", "set: {tank.sped: 1}\nexpect:", "6:7: error: there is nothing called"),
        ("expect:", "set: {rules.waves: [no]}\nexpect:", "6:21: error: 'no' could be"),
        ("expect:", "snapshot: guard.yaml\nexpect:", "6:11: .*it is not JSON"),
        ("expect:", "remove: bob\nexpect:", "6:9: error: unknown name 'bob'"),
        ("expect:", "seeds: 0\nexpect:", "6:8: error: 'seeds' cannot be 0"),
    ],
)
def test_errors_are_located_without_running_anything(write, old, new, error):
    with pytest.raises(LoadError, match=f"test_it.yaml:{error}") as raised:
        check_file(write(dedent(SIX_LINES).replace(old, new)), LoadOptions())
    assert len(raised.value.diagnostics) == 1


def test_checking_runs_no_python_unless_allowed(write):
    write("raise SystemExit", "game.py")
    path = write("{test: it, tree: guard.yaml, leaves: game.py, expect: alarm}")
    with pytest.raises(LoadError, match=r"this would run the Python in game\.py"):
        check_file(path, LoadOptions(allow_python=False))


def test_the_schema_takes_good_files_and_refuses_a_misspelt_key():
    ours = Path(__file__).parents[2].glob("behaviours/*/test_*.yaml")
    for text in (SIX_LINES, EVERY_KEY, *(path.read_text(encoding="utf-8") for path in ours)):
        jsonschema.validate(yaml.safe_load(text), case_schema(), jsonschema.Draft7Validator)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(EVERY_KEY.replace("speed:", "sped:")), case_schema())


def test_a_test_can_wait_for_the_end_of_the_game_and_read_metrics(write):
    write("{scenario: s, spawn: [{agent: guard.yaml}], end: {after: 5 ticks}}", "s.yaml")
    text = """
        test: it
        stage: s.yaml
        empty: false
        given: {kind: guard, blackboard: {alarm: true}}
        eventually: [{over: true, within: 5 ticks}, over]
        expect: metric(shout) == 2 and alarm
    """
    run_case(*read_cases(write(text)), 0, "py_trees", lambda harness: None)
    with pytest.raises(AssertionError, match=r"at tick 4 .* expected the game to be over"):
        run_case(
            *read_cases(write(text.replace("5 t", "4 t"))), 0, "py_trees", lambda harness: None
        )


DEPOT = """
    scenario: depot
    places: {gate: [10, 20]}
    paths: {row: [[1, 1], [2, 2], [3, 3]]}
    spawn:
      - {kind: crate, blackboard: {wood: 5}}
      - {agent: porter.yaml}
      - {agent: porter.yaml, params: {pay: 2}}
"""


@pytest.fixture
def in_depot(write):
    write(DEPOT, "depot.yaml")
    write("agent: porter\nparams: {pay: 1}\ntree: idle", "porter.yaml")

    def run(given, expect):
        text = f"test: t\nstage: depot.yaml\ngiven: [{given}]\nexpect: {expect}"
        (case,) = read_cases(write(text))
        run_case(case, 0, "py_trees", lambda harness: None)

    return run


@pytest.mark.parametrize(
    ("given", "expect"),
    [
        ("{kind: porter, at: places.gate}", "self.position == (10, 20)"),
        ("{kind: crate, at: paths.row}", "count(crate, within=5, of=(0, 0)) == 3"),
        ("{kind: porter}, {kind: crate, name: box, blackboard: {wood: 2}}", "box.wood == 2"),
        ("{kind: 'porter#2'}", "pay == 2"),
    ],
)
def test_given_takes_what_the_scenario_names(in_depot, given, expect):
    in_depot(given, expect)


@pytest.mark.parametrize(
    ("given", "expect", "words"),
    [
        ("{kind: porter, at: places.gat}", "pay == 1", "Did you mean 'places.gate'"),
        ("{kind: porter, name: pat, at: paths.row}", "pay == 1", "a name is for one"),
        ("{kind: crate, blackboard: {wod: 1}}", "count(crate) == 1", "Did you mean 'wood'"),
        ("{kind: porter, body: {radius: 1}}", "pay == 1", "under 'with'"),
        ("{kind: crate}", "{who: crate, check: wood == 5}", "Ask an agent about NAME.KEY"),
    ],
)
def test_a_slip_in_given_is_told_with_its_fix(in_depot, given, expect, words):
    with pytest.raises(LoadError, match=words):
        in_depot(given, expect)
