"""Clinging, crawling and jumping. A rally point serves as the alien's goal."""

import math

import numpy as np
import pytest

from support.caves import CEILING, FLOOR, HALL, drawn, hall, height, in_air, on_floor, world_of

PILLAR = drawn(rock=[(x, y) for x in (19, 20) for y in (4, 5, 6)])
LEDGE = drawn(rock=[(x, y) for x in range(17, 23) for y in (3, 4)])


def making_for(bt, goal, cave=HALL, **changes):
    steady = {"alien__sleep_beyond": math.inf, "alien__patience": math.inf, "alien__max_speed": 80}
    return hall(bt, cave, shared__rally=goal, **(steady | changes))


def stays_on_the_surface(stage, alien):
    walls = world_of(stage).walls
    alien.always(lambda: in_air(walls, alien.position)[0] and height(walls, alien.position) < 6.01)


@pytest.mark.parametrize(
    ("start", "surface", "normal"),
    [
        ((500, 120), (500, FLOOR - 6), (0, -1)),
        ((500, 80), (500, CEILING + 6), (0, 1)),
        ((60, 100), (31, 100), (1, 0)),
    ],
    ids=["floor", "ceiling", "wall"],
)
def test_in_mid_air_it_snaps_to_the_nearest_surface_and_clings_there(bt, start, surface, normal):
    stage = hall(bt, alien__sleep_beyond=math.inf, alien__max_speed=0)
    alien = stage.spawn("alien", at=start)
    stage.step()
    assert alien.orders == {"snap_to_surface": {"rays": 27}}
    stage.run("0.5s")
    assert alien.position == pytest.approx(surface, abs=7)  # no ray need point straight at it
    assert alien.surface_normal == pytest.approx(normal, abs=0.05)


@pytest.mark.parametrize("start", [(500, 199), (500, 2), (499, 150), (-300, 900), (1e9, -1e9)])
def test_spawned_in_rock_or_outside_the_world_it_is_put_on_a_surface(bt, start):
    stage = making_for(bt, None, PILLAR)
    alien = stage.spawn("alien", at=start)
    stays_on_the_surface(stage, alien)
    stage.step(3)


def test_dragged_elsewhere_it_takes_hold_there(bt):
    stage = making_for(bt, None)
    alien = on_floor(stage, "alien", 200)
    stage.step()
    alien.position = (700, 40)
    stage.step()
    assert alien.position == pytest.approx((700, CEILING + 6), abs=3)


def test_it_climbs_over_a_pillar_though_that_leads_away_from_its_goal(bt):
    stage = making_for(bt, [700, FLOOR], PILLAR)
    alien = on_floor(stage, "alien", 420)
    stays_on_the_surface(stage, alien)
    alien.eventually(lambda: alien.position.y < 100, within="3s")
    alien.eventually("distance(shared.rally) < 10", within="6s")


def test_it_turns_back_only_when_its_goal_is_well_behind(bt):
    def heading_after(goal):
        stage = making_for(bt, goal)
        alien = on_floor(stage, "alien", 500)
        stage.step(20)
        return round(alien.heading)

    assert heading_after([400, FLOOR - 1000]) == 0
    assert heading_after([-500, FLOOR - 100]) == 180


def test_it_gets_round_an_edge_to_the_underside_of_a_ledge(bt):
    stage = making_for(bt, [640, 600], LEDGE)
    alien = stage.spawn("alien", at=(560, 70), heading=0)
    stays_on_the_surface(stage, alien)
    alien.always(lambda: alien.speed <= 80.001)
    alien.eventually(lambda: alien.surface_normal.y < -0.5, within="1 tick")
    alien.eventually(lambda: alien.surface_normal.y > 0.8, within="3s")


def test_it_walks_from_the_floor_up_a_wall_and_along_the_ceiling(bt):
    stage = making_for(bt, [1000, -400])
    alien = on_floor(stage, "alien", 900)
    stays_on_the_surface(stage, alien)
    alien.eventually(lambda: alien.surface_normal.x < -0.99, within="3s")
    alien.eventually(lambda: alien.surface_normal.y > 0.9, within="3s")


def jumping(bt, goal, cave=HALL, **values):
    stage = making_for(bt, goal, cave, alien__patience=1)
    alien = on_floor(stage, "alien", 400, **values)
    stage.step()
    alien.stub("stuck_time", [9, 0])
    alien.eventually(event="jumped", within="1 tick")
    return stage, alien


def test_a_jump_is_a_mix_of_goal_and_normal_and_then_ballistic(bt):
    stage, alien = jumping(bt, [1e6, FLOOR], jump_speed=300)
    side = 300 / math.sqrt(2)
    for tick in range(1, 40):
        assert alien.velocity == pytest.approx((side, -side + 500 * tick / 60), abs=0.01)
        assert alien.heading == pytest.approx(np.angle(complex(*alien.velocity), deg=True) % 360)
        stage.step()
    alien.expect(branch="fly")


def test_it_jumps_from_the_floor_to_the_ceiling_and_walks_on_there(bt):
    stage, alien = jumping(bt, [700, -1000])
    alien.eventually("clinging", within="1s")
    landed = alien.position
    stage.run("0.5s")
    assert alien.position.y == pytest.approx(CEILING + 6)
    assert alien.position.x > landed.x + 15


def test_a_goal_under_its_own_surface_does_not_make_it_jump_into_the_rock(bt):
    _, alien = jumping(bt, [410, 1e6])
    assert alien.velocity.y < -400


def test_no_jump_is_fast_enough_to_pass_through_rock(bt):
    roof = drawn(rock=[(x, 4) for x in range(5, 35)])
    _, alien = jumping(bt, [400, -1e6], roof, jump_speed=5000)
    alien.expect("clinging")
    assert alien.position.y == pytest.approx(131)
