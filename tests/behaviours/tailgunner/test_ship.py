import numpy as np
import pytest

from bt_ai.capture.simulations import frame_of, scene_of
from bt_ai.packs import UsageError, turn
from bt_ai.render.strokes import overlay_strokes
from bt_ai.simulation.simulation import run_of


def flying(bt, *route, at=(100, 100), heading=0):
    """One ship on a route, which is given in the world's units."""
    routes = [[[x / 1000, y / 750] for x, y in route]]
    stage = bt.stage("tailgunner", empty=True, set={"rules.routes": routes})
    return stage, stage.spawn("ship", at=at, heading=heading, route_number=0)


def test_it_turns_towards_its_key_point_while_it_flies_along_its_own_axis(bt):
    stage, ship = flying(bt, (100, 700))
    for tick in range(1, 31):
        stage.step()
        ship.expect(branch="orient and move")
        assert ship.heading == pytest.approx(1.5 * tick)
        along = np.radians(ship.heading)
        assert ship.velocity == pytest.approx((200 * np.cos(along), 200 * np.sin(along)))
    ship.eventually("abs(bearing(key_point)) < 0.1", within="1s")


def test_it_passes_its_key_points_in_order_on_a_curve_with_no_corner(bt):
    route = [(400, 100), (600, 400), (250, 500)]
    stage, ship = flying(bt, *route)
    headings, passed = [], []
    while ship.branch != "fly on" and stage.tick < 600:
        stage.step()
        headings.append(ship.heading)
        assert ship.speed == pytest.approx(200)
        if ship.branch == "pass point":
            passed.append(ship.position)
    assert np.hypot(*(np.array(passed) - route).T).max() < 60
    assert np.abs(turn(np.array(headings[:-1]), np.array(headings[1:]))).max() < 1.5001


@pytest.mark.parametrize(("aside", "branch"), [(127, "skip point"), (30, "pass point")])
def test_it_skips_a_point_that_it_could_only_circle_out_of_reach(bt, aside, branch):
    _, ship = flying(bt, (100, 100 + aside), (900, 100))
    ship.eventually(branch=branch, within="1 ticks")
    assert ship.sense("key_point") == pytest.approx((900, 100))


@pytest.mark.parametrize("side", [-1, 1])
def test_the_turning_circle_is_its_speed_over_its_rate_of_turn(bt, side):
    _, ship = flying(bt, (900, 100))
    across = 2 * 200 / np.radians(90)
    assert ship.sense("inside_turning_circle", (100, 100 + side * (across - 1)))
    assert not ship.sense("inside_turning_circle", (100, 100 + side * (across + 1)))


def test_after_its_last_point_it_flies_straight_on_and_gets_past(bt):
    _, ship = flying(bt, (500, 700), at=(500, 600), heading=90)
    ship.eventually(branch="fly on", within="0.5s")
    ship.always(lambda: ship.heading == 90, during="0.5s")
    ship.eventually(event="got_past", within="0.5s")
    assert not ship.alive


def test_it_may_swing_out_of_sight_on_the_way_to_a_point(bt):
    _, ship = flying(bt, (500, 300), at=(990, 300))
    ship.eventually(lambda: ship.position.x > 1100, within="1s")
    ship.eventually(lambda: ship.position.x < 1000, within="3s")


def test_ships_draw_among_the_routes_and_their_mirror_images(bt):
    routes = [[[0.1, 0.4]], [[0.3, 0.8], [0.5, 0.9]]]
    stage = bt.stage("tailgunner", set={"ship.count": 40, "rules.routes": routes})
    firsts = {tuple(np.round(ship.sense("key_point"))) for ship in stage.entities("ship")}
    assert firsts == {(100, 300), (900, 300), (300, 600), (700, 600)}


def test_the_next_flight_is_as_large_as_the_first_and_comes_after_a_pause(bt):
    stage = bt.stage("tailgunner", set={"ship.count": 5, "player.count": 0})
    for ship in stage.entities("ship"):
        stage.remove(ship)
    assert stage.eventually(event="flight") == pytest.approx(1)
    stage.step()
    assert [ship.branch for ship in stage.entities("ship")] == ["orient and move"] * 5


@pytest.mark.parametrize("routes", [[[0.1, 0.2]], [[[0.1, 0.2], [0.3]]], [[["a", 1]]], [[]]])
def test_malformed_routes_are_refused(bt, routes):
    with pytest.raises(UsageError, match="the rule 'routes' must be a list of lists of points"):
        bt.stage("tailgunner", set={"rules.routes": routes})


def test_overlays_show_wakes_and_the_selected_ships_key_points(bt):
    stage, ship = flying(bt, (800, 100), (800, 600))
    stage.step(40)
    scene = scene_of(run_of(stage))
    strokes = overlay_strokes(scene, frame_of(run_of(stage), scene), ship.id)
    drawn = {stroke.label: stroke.segments for stroke in strokes}
    assert np.unique(drawn["key points"].mean(axis=1), axis=0).tolist() == [[800, 100], [800, 600]]
    assert drawn["wakes"][0, 0] == pytest.approx((100, 100))
    assert drawn["wakes"][-1, 1] == pytest.approx(ship.position)


@pytest.mark.soak
@pytest.mark.seeds(2)
@pytest.mark.parametrize("players", [0, 1])
def test_flights_keep_coming_and_no_ship_circles_for_ever(bt, players):
    stage = bt.stage("tailgunner", set={"player.count": players})
    for _ in range(20_000):
        stage.step()
        for ship in stage.entities("ship"):
            assert np.isfinite(ship.position).all()
            assert ship.speed == pytest.approx(200)
    flights = [event.tick for event in stage.events if event.name == "flight"]
    assert np.diff([*flights, stage.tick]).max() < 25 * 60
    assert stage.metrics["got_past"] > 0
    assert (stage.metrics["ship_destroyed"] > 0) == bool(players)
