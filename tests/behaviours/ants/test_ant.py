"""What an ant decides, and what becomes of scent and crumbs."""

import numpy as np
import pytest

import bt_ai
from bt_ai.simulation.simulation import run_of

NEST = (450, 350)
LASTING = {"rules.scent_half_life": 1e9, "rules.scent_spread": 0}


def colony(bt, changes=None):
    stage = bt.stage("ants", empty=True, set=changes)
    return stage, stage.spawn("nest", at=NEST)


def scent_of(stage):
    """Cells are 10 units wide."""
    return run_of(stage).world.state["scent"]


def test_with_nothing_to_go_on_it_roams_and_lays_no_scent(bt):
    stage, _ = colony(bt)
    ant = stage.spawn("ant", at=(600, 350), heading=180)
    stage.spawn("pile", at=(100, 100))
    ant.always(branch="explore", order="meander", during="1s")
    ant.expect("distance((600, 350)) > 25")
    assert stage.metrics["total_scent"] == 0


def test_it_walks_to_a_pile_in_sight_and_takes_one_crumb(bt):
    stage, _ = colony(bt)
    pile, ant = stage.spawn("pile", at=(700, 350)), stage.spawn("ant", at=(730, 350), heading=120)
    scent_of(stage)[...] = 1  # no trail tempts it away
    ant.eventually("carrying", within="2s")
    assert ant.branches == ["fetch"]
    ant.expect("distance(nearest(pile)) < 15", branch="fetch")
    stage.step(5)
    ant.expect(branch="carry home")
    assert (pile.crumbs, ant.crumbs) == (149, 1)


def test_it_carries_a_crumb_home_laying_a_trail_and_follows_that_back(bt):
    stage, nest = colony(bt)
    stage.spawn("pile", at=(600, 355))
    ant = stage.spawn("ant", at=(590, 355), heading=180, crumbs=1)
    ant.eventually(event="dropped_off", within="4s")
    ant.expect("distance(nearest(nest)) < 15 and not carrying")
    assert nest.crumbs == stage.metrics["gathered"] == 1
    assert (scent_of(stage)[35, 47:59] > 0.5).all()
    ant.eventually(running="turn back", within="1 tick")
    ant.eventually(branches=["follow trail", "fetch", "carry home"], within="4s")
    assert "explore" not in ant.branches


def test_it_follows_a_trail_round_a_bend(bt):
    stage, _ = colony(bt, LASTING)
    for step in range(12):
        scent_of(stage)[35, 48 + step] = 1
        scent_of(stage)[35 + step, 59 + step : 61 + step] = 1
    ant = stage.spawn("ant", at=(485, 355), heading=0)
    ant.eventually("distance((700, 460)) < 20", within="5s")


def test_on_a_trail_and_facing_the_nest_it_turns_outward(bt):
    stage, _ = colony(bt, LASTING)
    scent_of(stage)[32:38, 46:80] = 1
    ant = stage.spawn("ant", at=(600, 350), heading=170)
    ant.eventually(branches=["turn outward", "follow trail"], within="1s")
    ant.expect("abs(bearing(nearest(nest))) >= 90")


def test_it_turns_from_the_edge_of_the_world_and_does_not_skip_along_it(bt):
    stage, _ = colony(bt)
    ant = stage.spawn("ant", at=(200, 17), heading=-10, speed=70)
    ant.eventually(running="turn from the edge", within="0.5s")
    ant.eventually(lambda: ant.position.y > 30, within="1s")
    ant.eventually(order="meander", within="2 ticks")


def test_blended_sniffs_do_not_jump_at_the_edge_of_a_cell(bt):
    def way_from(y):
        stage, _ = colony(bt, LASTING)
        scent_of(stage)[35, 46:80] = 1
        ant = stage.spawn("ant", at=(600, y), heading=0)
        stage.step()
        return ant.scent_found.y

    assert way_from(349.9) == pytest.approx(way_from(350.1), abs=0.02)
    assert way_from(350) > 0.2 and way_from(360) < -0.2


def test_a_scent_too_faint_is_not_noticed(bt):
    stage, _ = colony(bt, LASTING)
    scent_of(stage)[...] = 0.1
    stage.spawn("ant", at=(600, 350), heading=180).always(branch="explore", during="5 ticks")


def test_scent_fades_by_half_in_its_half_life(bt):
    stage, _ = colony(bt, {"rules.scent_half_life": 1})
    scent_of(stage)[30, 30] = 100
    stage.run("1s")
    assert stage.metrics["total_scent"] == pytest.approx(50, rel=0.01)


@pytest.mark.parametrize("cell", [5, 10])
def test_scent_spreads_at_its_rate_whatever_the_grid(bt, cell):
    stage, _ = colony(bt, LASTING | {"rules.scent_spread": 50, "rules.scent_cell": cell})
    scent_of(stage)[30, 30] = 1000
    stage.run("1s")
    for axis in (0, 1):
        share = scent_of(stage).sum(axis=axis) / 1000
        variance = (share * ((np.arange(len(share)) - 30) * cell) ** 2).sum()
        assert variance == pytest.approx(2 * 50, rel=0.02)


@pytest.mark.parametrize(("edges", "crosses"), [("wrap", True), ("bounce", False)])
def test_scent_crosses_only_an_edge_that_wraps_and_none_is_lost_there(bt, edges, crosses):
    stage, _ = colony(bt, LASTING | {"rules.scent_spread": 1e9, "world.edges": edges})
    scent_of(stage)[0, 0] = 1000
    stage.step(3)
    assert (scent_of(stage)[-1, -1] > 0) == crosses
    assert stage.metrics["total_scent"] == pytest.approx(1000)
    assert scent_of(stage).min() == 0


@pytest.mark.parametrize("new_piles", [True, False])
def test_the_last_crumbs_go_to_the_lowest_ids_and_another_pile_may_appear(bt, new_piles):
    stage, _ = colony(bt, {"rules.new_piles": new_piles})
    pile = stage.spawn("pile", at=(700, 350), crumbs=2)
    ants = [stage.spawn("ant", at=(695, 350)) for _ in range(3)]
    stage.step()
    assert [ant.crumbs for ant in ants] == [1, 1, 0]
    assert not pile.alive
    assert [new.crumbs for new in stage.entities("pile")] == [150] * new_piles


def test_a_trail_brings_a_colony_to_a_pile_that_one_ant_has_found(bt):
    def gathered(strength):
        stage, _ = colony(bt, {"ant.trail_strength": strength})
        stage.spawn("pile", at=(600, 350))
        stage.spawn("ant", at=(590, 350), heading=180, crumbs=1)
        stage.run("2s")
        for place in range(12):
            stage.spawn("ant", at=(470 + place, 350), heading=30 * place)
        stage.run("5s")
        return stage.metrics.get("picked_up", 0)

    assert gathered(10) >= gathered(0) + 4


@pytest.mark.parametrize("rule", ["scent_cell", "scent_half_life"])
def test_a_rule_of_zero_is_refused(rule):
    with pytest.raises(bt_ai.Error, match=f"'{rule}' must be above 0"):
        bt_ai.Simulation.load("ants", set={f"rules.{rule}": 0})
