"""Each planted fault is found, and its test fails before the cure and passes after it."""

import json
from pathlib import Path

import pytest

import bt_ai
from bt_ai import Error
from bt_ai.hunt.entered import Entered, unentered
from bt_ai.session.opening import open_session
from bt_ai.simulation.simulation import run_of
from bt_ai.testing.yaml_cases.reader import read_cases
from bt_ai.testing.yaml_cases.runner import run_case

LEAVES = """
    import bt_ai

    @bt_ai.action
    def share_out(agent, among: float):
        print("a leaf may print")
        return 10 / among > 0
"""
# Each behaves for eight seconds first. By check: its agent, its tree, the node to blame, the cure.
FAULTS = {
    "stuck": ("walker", "{name: go home, seek: [300, 100]}", "go home", ("300, 100", "20, 500")),
    "dither": (
        "coward",
        "{name: back off, while: 'distance((0, 200)) > 100', flee: [900, 200]}\n"
        "    - {name: advance, seek: [900, 200]}",
        "back off",
        (
            "while: 'distance((0, 200)) > 100'",
            "if: 'distance((0, 200)) > 150', while: 'distance((0, 200)) > 30'",
        ),
    ),
    "jitter": (
        "looker",
        "{name: look, face: '(900, 0 if tick % 4 < 2 else 600)'}",
        "look",
        ("% 4 < 2", "% 120 < 60"),
    ),
    "error": (
        "banker",
        "{name: pay, share_out: 0}",
        "pay",
        ("share_out: 0", "share_out: 1"),
    ),
    "never": (
        "spender",
        "{name: spend, set: {gold: gold - 1}}",
        "spend",
        ("set:", "if: gold, set:"),
    ),
}
SCENARIO = """
    scenario: yard
    rate: 30
    world: {size: [1000, 600], edges: bounce}
    walls: [[200, 0, 200, 600]]
    never: {spender: gold < 0}
    spawn:
      - {agent: idler.yaml, count: 5, area: [500, 0, 900, 500]}
      - {agent: walker.yaml, at: [150, 100]}
      - {agent: coward.yaml, at: [99, 200], body: {acceleration: 9000}}
      - {agent: looker.yaml, at: [100, 300]}
      - {agent: banker.yaml, at: [100, 400]}
      - {agent: spender.yaml, at: [100, 500]}
"""


def write_agent(project, name, tree):
    head = f"agent: {name}\nuses: [steering, ./own.py]\nblackboard: {{gold: 50}}\n"
    project.write(f"{name}.yaml", f"{head}tree:\n  selector:\n    - {tree}\n")


def write_yard(project):
    project.write("own.py", LEAVES)
    project.write("yard.yaml", SCENARIO)
    write_agent(
        project, "idler", "{name: dream, if: gold > 99, idle: }\n    - {name: rest, stop: }"
    )
    for check, (name, tree, _, _) in FAULTS.items():
        waiting = 12 if check == "error" else 8
        write_agent(project, name, f"{{name: wait, while: time < {waiting}, idle: }}\n    - {tree}")


def hunt(project, *arguments, exit_code=1):
    result = project.run("hunt", *arguments, "--jobs", "1", "--json", exit_code=exit_code)
    return json.loads(result.stdout)


def play(test, engine="py_trees"):
    (case,) = read_cases(Path(test).resolve())
    run_case(case, case.seeds[0], engine, lambda harness: None)


def replace_in(name, old, new):
    Path(name).write_text(Path(name).read_text("utf-8").replace(old, new), "utf-8")


def test_each_fault_is_found_shrunk_and_handed_over_as_a_test_that_its_cure_passes(project):
    write_yard(project)
    report = hunt(project, "yard.yaml", "--seeds", "2", "--ticks", "400", "--out", "found")
    found = {finding["check"]: finding for finding in report["findings"]}
    assert len(report["findings"]) == len(FAULTS)
    assert [(note["kind"], note["node"]) for note in report["notes"]] == [("idler", "dream")]
    for check, (name, _, node, cure) in FAULTS.items():
        finding = found[check]
        assert (finding["kind"], finding["node"], finding["seeds"]) == (name, node, [0, 1])
        assert finding["entities"] == 1 and 0 < finding["tick"] - finding["start"] <= 180
        assert finding["start"] > 0 and f"{name}.yaml" in finding["why"]
        for engine in ("py_trees", "crowd"):
            with pytest.raises(Error if check == "error" else AssertionError, match=name):
                play(finding["test"], engine)
        replace_in(f"{name}.yaml", *cure)
        play(finding["test"])
    assert found["never"]["tick"] == 240 + 50
    project.run("check", "found")
    session = open_session(found["stuck"]["recording"])
    about = session.frame.scene.about
    while not (timeline := session.timeline(6, 0, 400)).is_complete:
        pass
    session.close()
    assert "⚠ stuck" in dict(timeline.marks).values()
    assert (about["open at tick"], about["open on agent"]) == (str(found["stuck"]["tick"]), "6")
    assert (
        hunt(project, "yard.yaml", "--seeds", "1", "--ticks", "400", exit_code=0)["findings"] == []
    )


def test_a_fault_at_the_start_is_tested_from_the_files_and_told_in_words(project):
    project.write("rock.yaml", "agent: rock\nuses: [steering]\nbody: {radius: 30}\ntree: idle")
    walls = "walls: [[0, 90, 500, 90], [0, 110, 500, 110]]"
    spawn = "spawn: [{agent: rock.yaml, at: [[250, 100], [700, 700], [800, 700]]}]"
    project.write("s.yaml", f"scenario: s\n{walls}\n{spawn}")
    arguments = ["hunt", "s.yaml", "--seeds", "1", "--ticks", "90", "--jobs", "1"]
    told = project.run(*arguments, "--never", "tick > 80 and count(rock) == 3", exit_code=1).stdout
    assert "s: 2 findings in 1 seed " in told and "rock 1: its body is in a wall" in told
    assert "tick was 81, above 80" in told and "(3 entities, from tick 0)" in told
    test = ".bt-ai/hunt/test_s_in_wall_rock_idle.yaml"
    assert f"(1 entity, from tick 0): pytest {Path(test)}" in told
    with pytest.raises(AssertionError, match="in a wall"):
        play(test)
    replace_in("s.yaml", "250, 100", "250, 300")
    play(test)


@pytest.mark.parametrize(
    ("never", "error"),
    [
        ("spendr: gold < 0", "--never:1:1: error: this scenario has no 'spendr'. Did you mean"),
        ("spender: gld < 0", "--never:1:10: error: unknown name 'gld'"),
        ("gold < 0", "unknown name 'gold'"),
        ("count(idler) < 1, tick > 0", "not with a comma"),
        ("metric(boom) > 0", "nothing produces the metric 'boom'"),
    ],
)
def test_an_invariant_that_could_never_be_broken_is_refused(project, never, error):
    write_yard(project)
    assert error in project.run("hunt", "yard.yaml", "--never", never, exit_code=1).stderr
    replace_in("yard.yaml", "{spender: gold < 0}", json.dumps(never))
    assert "yard.yaml:5:" in project.run("check", "yard.yaml", exit_code=1).stdout


def test_a_branch_that_fails_on_purpose_is_not_noted_as_unentered(project):
    branches = "[{name: fire, force_failure: {emit: shot}}, idle, {name: spare, idle: }]"
    project.write("a.yaml", f"agent: a\ntree: {{selector: {branches}}}")
    project.write("s.yaml", "scenario: s\nspawn: [{agent: a.yaml}]")
    printed = project.run("hunt", "s.yaml", "--seeds", 1, "--ticks", 5, "--jobs", 1).output
    assert "'spare'" in printed and "'fire'" not in printed
    printed = project.run("run", "s.yaml", "--ticks", 5).output
    assert "spare" in printed and "fire" not in printed


def test_a_branch_that_only_a_variant_enters_is_not_noted(tmp_path):
    tree = "{selector: [{name: brave, if: bold, idle: }, {name: never, if: false, idle: }, idle]}"
    files = {
        "base.yaml": f"agent: base\nparams: {{bold: false}}\ntree: {tree}",
        "hero.yaml": "agent: hero\nextends: base.yaml\nparams: {bold: true}",
        "s.yaml": "scenario: s\nspawn: [{agent: base.yaml}, {agent: hero.yaml}]",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    simulation = bt_ai.Simulation.load(tmp_path / "s.yaml")
    entered = Entered(run_of(simulation))
    simulation.step(2)
    assert {note.node for note in unentered(run_of(simulation).spec, entered.paths())} == {"never"}
