import pytest

from bt_ai.packs import FIRE, LEFT, RIGHT


@pytest.fixture
def stage(bt):
    """With no routes, ships fly straight."""
    return bt.stage("tailgunner", empty=True, set={"rules.routes": []})


def test_it_tracks_a_ship_that_is_out_of_range_and_holds_its_fire(stage):
    gunner = stage.spawn("player", at=(500, 700), heading=270)
    stage.spawn("ship", at=(600, 100), heading=0)
    gunner.always(branch="track", during="1.5s")
    gunner.expect("abs(bearing(mark)) < 1")
    assert gunner.heading > 300
    assert gunner.position == (500, 700)


def test_it_leads_a_crossing_ship_and_hits_it(stage):
    gunner = stage.spawn("player", at=(500, 700), heading=270)
    ship = stage.spawn("ship", at=(400, 480), heading=0)
    gunner.eventually(branch="fire", event="bolt", within="0.1s")
    gunner.expect("abs(bearing(nearest(ship))) > 15")
    gunner.always(branch="fire", order="face", during="0.2s")
    ship.eventually(event="ship_destroyed", within="1s")
    stage.expect("count(ship) == 0 and count(bolt) == 0")


def test_it_does_not_fire_until_it_has_swung_round(stage):
    gunner = stage.spawn("player", at=(500, 700), heading=180)
    stage.spawn("ship", at=(400, 480), heading=0)
    gunner.never(event="bolt", during="0.5s")


def test_with_no_ship_about_it_faces_the_way_that_they_come(stage):
    gunner = stage.spawn("player", at=(500, 700), heading=250)
    gunner.always(branch="stand by", during="0.5s")
    assert gunner.heading == pytest.approx(270, abs=2)


@pytest.mark.parametrize(("key", "heading"), [(LEFT, 220), (RIGHT, 320), (LEFT | RIGHT, 270)])
def test_the_keys_swing_the_cannon(stage, key, heading):
    gunner = stage.spawn("player", at=(500, 700), heading=270, piloted=True, keys=key)
    stage.run("1s")
    assert gunner.heading == pytest.approx(heading)
    assert not gunner.events


def test_holding_fire_shoots_whenever_reloaded(stage):
    gunner = stage.spawn("player", at=(500, 700), heading=270, piloted=True, keys=FIRE)
    stage.step(80)
    assert [event.tick for event in gunner.events] == [1, 73]
