"""A save made before a balance patch, restored after it."""

import pytest

import bt_ai

AGENT = "agent: a\nparams: {{speed: {0}, range: {0}, nerve: {0}}}\ntree: idle"


@pytest.mark.parametrize("in_group", [False, True])
def test_a_param_follows_the_file_unless_the_game_gave_it(in_group):
    def make(value, **params):
        tree, group = bt_ai.loads(AGENT.format(value)), bt_ai.Group()
        brain = group.add(tree, params=params) if in_group else tree.brain(params=params)
        return group if in_group else brain, brain

    whole, brain = make(1, range=1)
    brain.params["nerve"] = 5
    for value in (2, 3):
        saved = whole.snapshot()
        whole, brain = make(value)
        whole.restore(saved)
        assert brain.params == {"speed": value, "range": 1, "nerve": 5}


def test_a_snapshot_that_does_not_say_what_was_overridden_keeps_all_its_params():
    saved = bt_ai.loads(AGENT.format(1)).brain().snapshot()
    del saved["file_params"]
    brain = bt_ai.loads(AGENT.format(2)).brain()
    brain.restore(saved)
    assert brain.params == {"speed": 1, "range": 1, "nerve": 1}


def test_in_a_simulation_a_param_follows_the_file_unless_it_was_set(tmp_path):
    def load(value, **options):
        (tmp_path / "a.yaml").write_text(AGENT.format(value), encoding="utf-8")
        text = "scenario: s\nspawn: [{agent: a.yaml}]"
        return bt_ai.Simulation.loads(text, name=f"{tmp_path}/s.yaml", **options)

    old, new = load(1, set={"a.range": 7}), load(2)
    new.restore(old.snapshot())
    assert dict(new.entities()[0].params) == {"speed": 2, "range": 7, "nerve": 2}
