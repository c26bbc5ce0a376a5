"""The debugger's 'save as test'."""

import pytest

from bt_ai import Simulation, UsageError
from bt_ai.language.scenario.settings import SettingText
from bt_ai.simulation.simulation import run_of
from bt_ai.testing.yaml_cases.from_run import save_test
from bt_ai.testing.yaml_cases.reader import read_cases
from bt_ai.testing.yaml_cases.runner import run_case
from support.outside import GUARD


def run_saved(path):
    (case,) = read_cases(path)
    run_case(case, (case.seeds or [0])[0], "py_trees", lambda harness: None)


@pytest.fixture
def yard(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "guard.yaml").write_text(
        GUARD.replace("tree:", "params: {low: 30}\ntree:").replace("< 30", "< low"),
        encoding="utf-8",
    )
    path = tmp_path / "yard.yaml"
    path.write_text("{scenario: yard, spawn: [{agent: guard.yaml, count: 2}]}", encoding="utf-8")
    return path


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_a_moment_is_written_out_and_then_guards_the_shipped_file(yard):
    sim, path = Simulation.load(yard), yard.parent / "tests" / "test_it.yaml"
    sim.entity(2).blackboard["hp"] = 20
    sim.step()
    before = sim.digest()
    save_test(run_of(sim), 2, path, scenario=str(yard), settings={})
    text = path.read_text(encoding="utf-8")
    assert "blackboard: {hp: 20}" in text and "expect: {who: guard_2, branch: flee}" in text
    assert sim.digest() == before
    run_saved(path)
    edit(yard.with_name("guard.yaml"), "low: 30", "low: 10")
    with pytest.raises(AssertionError, match="expected branch 'flee'"):
        run_saved(path)


def test_a_moment_inside_a_sequence_is_saved_with_a_snapshot(yard):
    sim, path = Simulation.load(yard), yard.parent / "tests" / "test_it.yaml"
    sim.entity(1).blackboard["alarm"] = True
    sim.step()
    sim.entity(1).blackboard["alarm"] = False
    save_test(run_of(sim), 1, path, scenario=str(yard), settings={})
    assert "snapshot: test_it.json\nexpect: {who: 1, branch: fight}" in path.read_text("utf-8")
    run_saved(path)
    edit(yard.with_name("guard.yaml"), "low: 30", "low: 200")
    with pytest.raises(AssertionError, match="expected branch 'fight'"):
        run_saved(path)


def test_settings_live_params_and_references_to_entities_are_kept(tmp_path):
    settings = {"player.count": SettingText("1"), "rules.waves": SettingText("[ace]")}
    sim, path = Simulation.load("ripoff", seed=4, set=settings), tmp_path / "test_it.yaml"
    sim.step(60)
    run_of(sim).groups["ace"].params["attack_radius"] = 5000
    tank = sim.entities("tank")[0]
    save_test(run_of(sim), tank.id, path, scenario="ripoff", settings=settings)
    text = path.read_text(encoding="utf-8")
    assert 'set: {player.count: 1, rules.waves: ["ace"], ace.attack_radius: 5000}' in text
    assert f"assigned: canister_{tank.assigned.id}" in text
    run_saved(path)


@pytest.mark.parametrize(
    ("name", "agent", "problem"),
    [
        ("test_mine.yaml", 1, "exists"),
        ("it.yaml", 1, "would not find"),
        ("test_x.yaml", 9, "no tree"),
    ],
)
def test_nothing_is_overwritten_and_nothing_useless_is_written(yard, name, agent, problem):
    folder = yard.parent / "tests"
    (folder / "test_mine.yaml").write_text("mine", encoding="utf-8")
    with pytest.raises(UsageError, match=problem):
        save_test(
            run_of(Simulation.load(yard)), agent, folder / name, scenario=str(yard), settings={}
        )
    assert [path.read_text(encoding="utf-8") for path in folder.iterdir()] == ["mine"]
