"""A game's pack in a game of the user's own works, or says at load why it cannot."""

import pytest

import bt_ai
from bt_ai.simulation.simulation import run_of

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


def test_walls_that_a_pack_would_replace_are_warned_of():
    scenario = "scenario: s\nuses: [berzerk]\n"
    assert warnings(bt_ai.Simulation.loads(scenario)) == []
    (warning,) = warnings(bt_ai.Simulation.loads(scenario + "walls: [[0, 0, 9, 9]]"))
    assert "'berzerk' replaces this scenario's walls" in warning
