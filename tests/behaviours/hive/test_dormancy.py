"""Aliens far from every marine."""

import pytest

import bt_ai
from support.caves import CEILING, FLOOR, drawn, hall, height, in_air, on_floor, world_of

WALLED = drawn(rock=[(x, y) for x in range(18, 22) for y in range(1, 7)], o=[(30, 3)])


def is_in_rock(stage, alien):
    return not in_air(world_of(stage).walls, alien.position)[0]


def test_far_from_every_marine_it_ticks_no_tree_and_goes_round_rock_to_cling_in_a_chamber(bt):
    stage = hall(bt, drawn(rock=[(x, y) for x in (24, 25) for y in range(1, 6)], o=[(30, 1)]))
    on_floor(stage, "marine", 50)
    alien = stage.spawn("alien", at=(520, 40))
    alien.always(lambda: alien.asleep and not is_in_rock(stage, alien), branch=None, during="4s")
    assert alien.position == pytest.approx((762, CEILING + 6), abs=10)
    assert alien.speed == 0


def test_to_a_sealed_chamber_it_goes_through_the_rock(bt):
    stage = hall(bt, WALLED)
    alien = stage.spawn("alien", at=(420, 90))
    alien.eventually(lambda: is_in_rock(stage, alien), within="1s")
    alien.eventually(lambda: alien.position.x > 750, within="4s")


@pytest.mark.parametrize(("tiles", "x"), [("o", 262), ("Q", 762)])
def test_its_file_says_which_tiles_it_roosts_by(bt, tiles, x):
    stage = hall(bt, drawn(o=[(10, 6)], Q=[(30, 6)]), alien__roost_tiles=tiles)
    alien = on_floor(stage, "alien", 500)
    stage.run("2s")
    assert alien.position.x == pytest.approx(x, abs=10)


def test_roost_tiles_that_no_map_has_are_refused_at_load():
    with pytest.raises(bt_ai.Error, match=r"'roost_tiles' is 'q'\. Write some of o, Q and M"):
        bt_ai.Simulation.load("hive", set={"alien.roost_tiles": "q"})


def test_with_no_roost_tiles_it_drifts_straight_through_rock_and_to_any_rally(bt):
    settings = {"rules.cave": WALLED, "world.size": [1000, 200], "rules.drift_speed": 600}
    stage = bt.stage("_0.1/hive/hive.scenario.yaml", empty=True, set=settings)
    alien = stage.spawn("alien", at=(420, 90))
    stage.run("1s")
    assert alien.position == pytest.approx((762, 87), abs=11)
    stage.shared["rally"] = (200, 100)
    stage.run("1s")
    assert alien.position == pytest.approx((200, 100))


def test_it_wakes_when_a_marine_nears_and_never_inside_rock(bt):
    stage = hall(bt, WALLED, rules__drift_speed=0)
    marine = on_floor(stage, "marine", 50)
    alien = stage.spawn("alien", at=(470, 100))
    alien.always(lambda: alien.asleep, during="5 ticks")
    marine.position = (200, FLOOR)
    stage.step()
    alien.expect("clinging", branch="take hold")
    assert alien.position == pytest.approx((444, 100), abs=2)
    assert height(world_of(stage).walls, alien.position) == pytest.approx(6, abs=0.01)


def test_once_woken_it_stays_put_when_it_sleeps_again_beyond_the_margin(bt):
    stage = hall(bt, drawn(o=[(3, 3)]))
    on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 615)
    alien.eventually(lambda: alien.asleep, branches=["flee"], within="2s")
    place = alien.position
    assert place.x == pytest.approx(680, abs=2)
    alien.always(lambda: alien.position == place, during="0.5s")


def test_one_that_falls_asleep_in_mid_jump_settles_on_the_nearest_surface(bt):
    stage = hall(bt, alien__timid_group=0)
    marine = on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 400)
    stage.step(8)
    alien.expect("airborne")
    x, marine.position = alien.position.x, (900, FLOOR)
    stage.run("0.5s")
    assert alien.asleep and alien.position == pytest.approx((x, FLOOR - 6))


def test_sleepers_obey_a_rally_only_within_earshot(bt):
    stage = hall(bt)
    near, far = on_floor(stage, "alien", 470), on_floor(stage, "alien", 490)
    stage.step(10)
    stage.shared["rally"] = (100, FLOOR)
    stage.run("3s")
    assert (near.position.x, far.position.x) == pytest.approx((100, 490), abs=1)


def test_a_rally_that_is_not_a_place_is_refused(bt):
    stage = hall(bt)
    stage.spawn("alien", at=(200, 100))
    stage.shared["rally"] = "here"
    with pytest.raises(bt_ai.Error, match=r"shared\.rally must be a point"):
        stage.step()
