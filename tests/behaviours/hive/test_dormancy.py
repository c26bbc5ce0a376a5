"""Aliens far from every marine."""

import pytest

import bt_ai
from support.caves import FLOOR, drawn, hall, height, in_air, on_floor, world_of

WALLED = drawn(rock=[(x, y) for x in range(18, 22) for y in range(1, 7)], o=[(30, 3)])


def test_far_from_every_marine_it_ticks_no_tree_and_drifts_through_rock_to_a_chamber(bt):
    stage = hall(bt, WALLED)
    on_floor(stage, "marine", 50)
    alien = stage.spawn("alien", at=(420, 90))
    alien.always(lambda: alien.asleep, branch=None)
    alien.eventually(lambda: not in_air(world_of(stage).walls, alien.position)[0], within="1s")
    stage.run("3s")
    assert alien.position == pytest.approx((762, 87), abs=11)
    assert alien.speed == 0


def test_sleepers_share_the_chambers_with_most_in_the_queens(bt):
    stage = bt.stage("hive", set={"marine.count": 0, "alien.count": 300, "rules.drift_speed": 1e5})
    stage.step(3)
    world = world_of(stage)
    places = world.position[world.rows("alien")]
    assert in_air(world.walls, places).all()
    assert 100 < ((places[:, 0] > 1100) & (places[:, 1] > 450)).sum() < 200
    assert stage.metrics["aliens_awake"] == 0


def test_it_wakes_when_a_marine_nears_and_never_inside_rock(bt):
    stage = hall(bt, WALLED, rules__drift_speed=0)
    marine = on_floor(stage, "marine", 50)
    alien = stage.spawn("alien", at=(470, 100))
    alien.always(lambda: alien.asleep, during="5 ticks")
    marine.position = (200, FLOOR)
    stage.step()
    alien.expect("clinging", branch="flee")
    assert alien.position == pytest.approx((444, 100), abs=2)
    assert height(world_of(stage).walls, alien.position) == pytest.approx(6, abs=0.01)


def test_once_woken_it_stays_put_when_it_sleeps_again(bt):
    stage = hall(bt, drawn(o=[(3, 3)]))
    on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 600)
    alien.eventually(lambda: alien.asleep, branches=["flee"], within="1s")
    place = alien.position
    stage.shared["rally"] = (900, 100)
    alien.always(lambda: alien.position == place, during="0.5s")


def test_one_that_falls_asleep_in_mid_jump_stays_there_and_takes_hold_on_waking(bt):
    stage = hall(bt, alien__timid_group=0)
    marine = on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 400)
    stage.step(5)
    alien.expect("airborne")
    place, marine.position = alien.position, (900, FLOOR)
    alien.always(lambda: alien.position == place, during="10 ticks")
    marine.position = (600, FLOOR)
    alien.eventually("clinging", branch="take hold", within="1 tick")


def test_sleepers_who_have_never_woken_drift_to_a_rally(bt):
    stage = hall(bt, WALLED, shared__rally=[100, 100])
    alien = stage.spawn("alien", at=(200, 100))
    stage.run("1s")
    assert alien.position == pytest.approx((100, 100))


def test_a_rally_that_is_not_a_place_is_refused(bt):
    stage = hall(bt)
    stage.spawn("alien", at=(200, 100))
    stage.shared["rally"] = "here"
    with pytest.raises(bt_ai.Error, match=r"shared\.rally must be a point"):
        stage.step()
