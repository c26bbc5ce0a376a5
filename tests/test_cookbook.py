"""Each recipe of the cookbook does what its text says."""

import json
from pathlib import Path

import pytest

import bt_ai
from bt_ai.authoring.lint.checks import lint
from bt_ai.runtime.brain import spec_of
from support import manual

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture(params=["py_trees", "crowd"])
def play(request, tmp_path):
    manual.follow(DOCS / "cookbook.md", tmp_path)

    def start(*spawn):
        text = f"scenario: s\nrate: 10\nworld: {{edges: open}}\nspawn: {json.dumps(spawn)}"
        return bt_ai.Simulation.loads(text, name=str(tmp_path / "s.yaml"), engine=request.param)

    return start


def branches(sim, ticks, kind=None):
    seen = []
    for _ in range(ticks):
        sim.step()
        seen.append(sim.entities(kind)[0].branch)
    return seen


def test_an_alarm_brings_only_the_guards_in_earshot(play):
    guards = {"agent": "guard.yaml", "at": [[100, 100], [300, 100], [900, 100]]}
    sim = play(guards, {"kind": "thief", "at": [50, 100]})
    sim.step(2)
    assert [guard.branch for guard in sim.entities("guard")] == ["chase", "look", "wait"]
    assert sim.entity(2).blackboard["clue"] == (50, 100)


def test_every_hit_counts_and_only_hard_ones_stagger(play):
    sim = play({"agent": "brawler.yaml"})
    seen = []
    for damage in (5, 20, 0, 20):
        sim.entity(1).send("hit", damage)
        seen += branches(sim, 1)
    assert seen + branches(sim, 5) == ["fight", *["stagger"] * 7, "fight"]
    assert sim.entity(1).blackboard["hp"] == 55


def test_the_boss_summons_once_between_its_phases(play):
    sim = play({"agent": "boss.yaml"})
    assert branches(sim, 2) == ["proud"] * 2
    sim.entity(1).blackboard["hp"] = 150
    assert branches(sim, 13) == ["summoning"] * 11 + ["angry"] * 2
    assert sim.metrics["minions"] == 1


@pytest.mark.parametrize(("change", "slams"), [({"near": False}, 1), ({"stunned": True}, 0)])
def test_only_a_stun_breaks_the_attack(play, change, slams):
    sim = play({"agent": "ogre.yaml", "blackboard": {"near": True}})
    sim.step(3)
    assert sim.entity(1).blackboard["winding"]
    sim.entity(1).blackboard.update(change)
    sim.step(15)
    assert (sim.metrics.get("slam", 0), sim.entity(1).blackboard["winding"]) == (slams, False)


def test_two_wolves_attack_each_sheep_and_all_get_a_turn(play):
    places = [[x + n, 0] for x in (0, 5000) for n in range(3)]
    sim = play(
        {"agent": "wolf.yaml", "at": places}, {"kind": "sheep", "at": [[0, 900], [5000, 900]]}
    )
    turns = []
    for _ in range(30):
        sim.step()
        turns.append([wolf.id for wolf in sim.entities("wolf") if wolf.branch == "attack"])
    assert turns[1] == [1, 2, 4, 5]
    assert max(map(len, turns)) == 4
    assert {id for turn in turns for id in turn} == set(range(1, 7))


def test_a_raider_shoots_without_leaving_the_branch_that_moves_it(play):
    tower = {"kind": "tower", "at": [190, 0], "body": {"max_health": 100}}
    sim = play({"agent": "raider.yaml", "at": [0, 0]}, tower)
    assert set(branches(sim, 12, "raider")) == {"close in"}
    assert sim.entity(1).position.x > 100 and sim.entity(2).health == 80


def test_no_two_villagers_get_one_bed(play):
    villagers = {"agent": "villager.yaml", "at": [[0, 0], [0, 1], [0, 2]]}
    sim = play(villagers, {"kind": "bed", "at": [[50, 0], [100, 0]]})
    sim.step(40)
    places = [each.position.x for each in sim.entities("villager")]
    assert sorted(places) == pytest.approx([0, 50, 100], abs=6)


def test_medics_heal_the_most_wounded_in_reach(play):
    wounds = [(10, 70), (20, 40), (900, 5)]
    soldiers = [{"kind": "soldier", "at": [x, 0], "blackboard": {"hp": hp}} for x, hp in wounds]
    sim = play({"agent": "medic.yaml", "at": [[0, 0], [5, 0]]}, *soldiers)
    sim.step(3)
    assert [each.blackboard["hp"] for each in sim.entities("soldier")] == [70, 46, 5]


def test_each_volley_counts_its_own_shots(play):
    sim = play({"agent": "archer.yaml"})
    sim.step(20)
    shots = [(event.name, event.tick) for event in sim.events]
    assert shots == [("arrow", 1), ("arrow", 3), ("arrow", 6), ("fire_arrow", 9)]


def test_the_variant_has_its_new_branch_and_its_bases_handler(play):
    sim = play({"agent": "coward.yaml"})
    sim.entity(1).send("hit", 80)
    assert branches(sim, 6) == ["stagger"] * 5 + ["run"]


def test_the_examples_of_messages_and_states_load_with_no_warning():
    blocks = manual.blocks(DOCS / "messages-and-states.md")
    texts = [block.text for block in blocks if "skip" not in block.words]
    found = [[warning.code for warning in lint(spec_of(bt_ai.loads(text)))] for text in texts]
    assert found == [[], ["unwritten"]]
