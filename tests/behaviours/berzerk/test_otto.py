import pytest

from support.berzerk import ROOM, at, causes, dummy, events, room, rooted_robot, way_of


def test_his_countdown_is_longer_for_each_robot_and_each_shot(bt):
    def due(robots, head_start):
        stage = bt.stage("berzerk", set={"robot.count": robots, "rules.head_start": head_start})
        return stage.entities("player")[0].sense("otto_due") * 60

    assert [due(0, 0), due(8, 0), due(8, 3000)] == pytest.approx([4 * 40, 12 * 40, 15 * 40])


def test_he_comes_once_by_the_players_door_80_frames_later_for_a_dead_robot(bt):
    stage = room(bt, send_otto=True)
    dummy(stage, at("C5"))
    stage.spawn("robot", at=at("A4", dx=-22))  # on a wall
    stage.eventually(event="otto")
    assert stage.tick == 4 * 40 + 80
    assert stage.entities("otto")[0].position == at("B1", dx=-10)
    stage.step(3)
    assert len(events(stage, "otto")) == 1


@pytest.mark.parametrize("settings", [{"rules.send_otto": False}, {"player.count": 0}])
def test_he_stays_away_if_told_to_or_if_there_is_no_player(bt, settings):
    stage = bt.stage("berzerk", set={"robot.count": 0, "player.max_speed": 0, **settings})
    stage.never(event="otto", during="210 ticks")


def test_he_waits_and_then_comes_through_walls_to_kill_the_player(bt):
    stage = room(bt)
    otto, player = stage.spawn("otto", at=at("A4", dx=-15)), dummy(stage, at("A3", dx=10))
    otto.always(branch="appear", during="40 ticks")
    assert way_of(otto) == "still"
    player.eventually(event="player_killed", within="1s")
    assert causes(player) == ["otto"]
    assert otto.alive


def test_he_is_half_as_fast_as_the_player_until_the_robots_are_dead(bt):
    stage = room(bt)
    otto, robot = stage.spawn("otto", at=at("A1")), rooted_robot(stage, at("A5"))
    player = dummy(stage, at("C5"))
    otto.eventually(running="stalk", within="1s")
    assert (way_of(otto), otto.speed) == ("SE", pytest.approx(player.max_speed / 2))
    stage.remove(robot)
    otto.eventually(running="run down", within="1 ticks")
    assert otto.speed == pytest.approx(player.max_speed)


def test_he_kills_robots_and_shots_do_not_kill_him(bt):
    stage = bt.stage("berzerk", empty=True, set={"rules.first_room": ROOM})
    otto, robot = stage.spawn("otto", at=at("B3")), rooted_robot(stage, at("B3", dy=8))
    stage.spawn("player_shot", at=at("B3", dx=-20), heading=0, speed=180)
    stage.step(15)
    assert causes(robot) == ["otto"]
    assert otto.alive
