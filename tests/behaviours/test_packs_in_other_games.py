"""A game's pack in a game of the user's own works, or says at load why it cannot."""

import pytest

import bt_ai
from bt_ai.simulation.simulation import run_of

pytestmark = pytest.mark.filterwarnings(r"ignore:.*\[ignored\]")
THIEF = "agent: thief\nuses: [steering, ripoff]\ntree: {seek: assigned}\n"


def warnings(sim):
    return [str(each) for each in run_of(sim).spec.warnings]


@pytest.mark.parametrize("cure", ["", "kind: tank"])
def test_a_tank_under_another_name_is_told_what_kind_to_be(tmp_path, cure):
    (tmp_path / "thief.yaml").write_text(THIEF + cure, encoding="utf-8")
    scenario = "scenario: s\nspawn: [{agent: thief.yaml, at: [0, 0]}, {kind: canister, at: [9, 0]}]"
    sim = bt_ai.Simulation.loads(scenario, name=str(tmp_path / "s.yaml"))
    sim.step(10)
    if cure:
        assert warnings(sim) == [] and sim.entities("thief")[0].speed > 0
    else:
        (warning,) = warnings(sim)
        assert "'assigned' works only for a 'tank'" in warning and "kind: tank" in warning


def test_loading_says_so_unless_the_file_allows_it(tmp_path, recwarn):
    scenario = "scenario: s\nspawn: [{agent: thief.yaml}]"
    for allow in ("allow: [ignored]", ""):
        (tmp_path / "thief.yaml").write_text(THIEF + allow, encoding="utf-8")
        bt_ai.Simulation.loads(scenario, name=str(tmp_path / "s.yaml"))
        assert len(recwarn) == (not allow)
    assert recwarn[0].filename.endswith("thief.yaml") and recwarn[0].lineno == 3
    assert "Add 'kind: tank'" in str(recwarn[0].message)


def test_walls_that_a_pack_would_replace_are_warned_of():
    scenario = "scenario: s\nuses: [berzerk]\n"
    assert warnings(bt_ai.Simulation.loads(scenario)) == []
    (warning,) = warnings(bt_ai.Simulation.loads(scenario + "walls: [[0, 0, 9, 9]]"))
    assert "'berzerk' replaces this scenario's walls" in warning


@pytest.mark.parametrize(
    ("in_file", "in_item"), [("", ""), ("body: {clings: true}", ""), ("", "body: {clings: true}")]
)
def test_a_crawler_that_does_not_cling_is_told_to(tmp_path, in_file, in_item):
    spider = f"agent: spider\nuses: [hive]\ntree: {{crawl: [600, 700]}}\n{in_file}"
    (tmp_path / "spider.yaml").write_text(spider, encoding="utf-8")
    scenario = f"scenario: s\nspawn: [{{agent: spider.yaml, at: [300, 690], {in_item}}}]"
    sim = bt_ai.Simulation.loads(scenario, name=str(tmp_path / "s.yaml"))
    sim.step(30)
    if in_file or in_item:
        assert warnings(sim) == [] and sim.entities("spider")[0].position.x > 310
    else:
        (warning,) = warnings(sim)
        assert "'crawl' does nothing for a body without 'clings'" in warning


WINGS = """
from bt_ai.packs import Column, Pack

pack = Pack("wings", columns=[Column("flies", False, body=True)], needs_body={"flies": ["soar"]})

@pack.order()
def soar(world, rows): ...
"""


@pytest.mark.parametrize("body", ["{}", "{flies: true}"])
def test_a_body_field_that_a_tree_gives_at_a_spawn_counts(tmp_path, body):
    spawn = f"spawn: {{agent: bird.yaml, body: {body}}}"
    files = {
        "wings.py": WINGS,
        "bird.yaml": "agent: bird\nuses: [wings.py]\ntree: soar",
        "nest.yaml": f"agent: nest\nuses: [combat]\ntree: {{{spawn}}}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    scenario = "scenario: s\nspawn: [{agent: nest.yaml}]"
    sim = bt_ai.Simulation.loads(scenario, name=str(tmp_path / "s.yaml"))
    assert len(warnings(sim)) == (body == "{}")


def test_a_users_subtree_is_not_taken_for_the_packs_leaf_of_its_name(tmp_path):
    agent = "agent: a\nuses: [hive]\nsubtrees: {crawl_by_keys: {tree: idle}}\ntree: crawl_by_keys"
    (tmp_path / "a.yaml").write_text(agent, encoding="utf-8")
    scenario = "scenario: s\nspawn: [{agent: a.yaml}]"
    assert warnings(bt_ai.Simulation.loads(scenario, name=str(tmp_path / "s.yaml"))) == []


def test_a_leaf_that_assigns_a_shared_key_is_told_how_to_share(tmp_path):
    @bt_ai.action
    def raise_alarm(agent):
        agent.shared["alarm"] = True

    (tmp_path / "a.yaml").write_text("agent: a\ntree: raise_alarm", encoding="utf-8")
    scenario, name = "scenario: s\nspawn: [{agent: a.yaml}]", str(tmp_path / "s.yaml")
    with pytest.raises(bt_ai.TickError, match=r"cannot assign 'alarm'.*set: \{shared\.NAME"):
        bt_ai.Simulation.loads(scenario, name=name, leaves=[raise_alarm]).step()
