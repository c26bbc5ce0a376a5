"""Slips that only an agent's scenario can show, and what it forgives."""

import pytest

import bt_ai

FLAG = "agent: flag\ntree: {states: [{name: home, idle: }]}"
SPAWN = "scenario: s\nspawn: [{agent: a.yaml}, {agent: flag.yaml}]"


def load(project, agent, scenario=SPAWN):
    project.write("flag.yaml", FLAG)
    project.write("a.yaml", f"agent: a\nuses: [combat]\n{agent}")
    return bt_ai.Simulation.load(project.write("s.yaml", scenario))


def comparing(test):
    return f"params: {{home: [1, 2]}}\nremember: {{ours: best(flag)}}\ntree:\n  check: {test}"


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("ours.branch != home", "For text write it in quotes: 'home'"),
        ("ours.branch == 'hoem'", "Did you mean 'home'"),
        ("count(flag, where='hoem' == it.branch) > 0", "it.branch is never 'hoem'"),
    ],
)
def test_anothers_branch_is_compared_only_with_a_name_that_it_has(project, test, words):
    load(project, comparing("ours.branch == 'home' or ours.branch == none"))
    with pytest.raises(bt_ai.LoadError, match=words):
        load(project, comparing(test))


@pytest.mark.parametrize(
    "section",
    [
        "spawn: [{agent: a.yaml, team: red}]",
        "map: {plan: [a], legend: {a: {agent: a.yaml, team: red}}}",
    ],
)
def test_a_packs_body_field_in_a_spawn_item_is_sent_to_its_body(project, section):
    with pytest.raises(bt_ai.LoadError, match=r"Write 'body: \{team: "):
        load(project, "tree: idle", f"scenario: s\n{section}")


@pytest.mark.parametrize(("written", "seconds"), [("4s", 4), ("250ms", 0.25), ("1min..60s", 60)])
def test_a_body_field_takes_a_time_with_its_unit(project, written, seconds):
    sim = load(project, f"body: {{respawn_time: {written}}}\ntree: idle")
    assert sim.entities("a")[0].respawn_time == seconds


@pytest.mark.parametrize(
    ("field", "words"), [("hp", "write just 'hp'"), ("sight", "in the pack 'perception'")]
)
def test_what_self_lacks_is_told_with_where_it_is(project, field, words):
    sim = load(project, f"blackboard: {{hp: 1}}\ntree: {{check: self.{field} > 0}}")
    with pytest.raises(bt_ai.TickError, match=words):
        sim.step()


@pytest.mark.parametrize("test", ["count(ghost, where=it.branch == 'x') > 0", "self.branch == 'x'"])
def test_an_absent_kinds_branch_and_ones_own_may_be_compared_with_any_name(project, test):
    assert len(load(project, comparing(test)).entities("a")) == 1
