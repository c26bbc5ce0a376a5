import numpy as np
import pytest

from support.berzerk import PIXEL_A_TICK, at, causes, cell_of, events, room, rooted_robot, way_of


def test_it_steps_out_of_the_way_of_a_shot(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("B3"))
    rooted_robot(stage, at("C5"))
    player.stub("hunt", "running")
    stage.spawn("robot_shot", at=at("B4"), heading=180, speed=60)
    player.never(event="player_killed", during="1s")
    player.expect(branches=["dodge"])


@pytest.mark.parametrize(("kinds", "is_dodged"), [(["robot_shot"], True), (["robot"], False)])
def test_it_dodges_only_the_kinds_that_its_file_lists(bt, kinds, is_dodged):
    stage = bt.stage("berzerk", empty=True, set={"player.dodged_kinds": kinds})
    player = stage.spawn("player", at=at("B3"))
    stage.spawn("robot_shot", at=at("B3", dx=18), heading=180, speed=60)
    stage.step()
    assert (player.branch == "dodge") == is_dodged


def test_it_keeps_to_a_safe_step_for_a_moment(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("B3"))
    stage.stub("route_step", [(1, 0), (-1, 0)])
    player.always(lambda: way_of(player) == "E", during="0.28s")
    player.eventually(lambda: way_of(player) == "W", within="3 ticks")


def test_it_does_not_fear_a_shot_that_a_wall_will_stop(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("A3", dx=10))
    stage.spawn("robot_shot", at=at("A4"), heading=180, speed=60)
    player.never(branch="dodge", during="5 ticks")


def test_it_dodges_away_from_a_wall_not_into_it(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("A4", dx=-15))
    stage.spawn("robot_shot", at=at("A4", -14, -30), heading=90, speed=60)
    player.never(event="player_killed", during="40 ticks")
    assert player.position.x > at("A4", dx=-15)[0]


def test_it_shoots_the_nearest_robot_on_a_clear_line_and_then_reloads(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("B3"), max_speed=0)
    hidden, far, near = (rooted_robot(stage, p) for p in (at("B3", dy=-45), at("B5"), at("B4")))
    near.eventually(event="robot_destroyed", within="0.5s")
    assert causes(near) == ["player_shot"]
    far.eventually(event="robot_destroyed", within="1.5s")
    assert [event.tick for event in events(stage, "player_shot")] == [1, 62]
    assert hidden.alive
    assert player.present


def test_dodging_comes_before_shooting(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("B3"))
    rooted_robot(stage, at("B5"))
    stage.spawn("robot_shot", at=at("B3", dx=25), heading=180, speed=60)
    player.eventually(branch="dodge", within="1 ticks")


@pytest.mark.parametrize(("due", "branch"), [(0, "leave"), (9, "hold still")])
def test_after_a_shot_it_keeps_its_aim_unless_it_has_to_leave(bt, due, branch):
    stage = room(bt)
    player = stage.spawn("player", at=at("B2"))
    rooted_robot(stage, at("B5"))
    stage.stub("otto_due", due)
    stage.step(5)
    assert player.branches == ["shoot", branch]


def test_it_lines_up_on_a_robot_that_it_can_see(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("B2"))
    robot = rooted_robot(stage, at("B4", dy=12))
    player.eventually(running="line up", within="1 ticks")
    assert way_of(player) == "S"
    robot.eventually(event="robot_destroyed", within="1.5s")


def test_it_goes_round_walls_to_a_robot_that_it_cannot_see(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("B1"), max_speed=PIXEL_A_TICK)
    robot = rooted_robot(stage, at("B2", dx=-10))
    robot.eventually(event="robot_destroyed", within="3s")
    player.expect(branches=["hunt", "shoot"])
    assert player.present


def test_it_keeps_to_one_quarry_and_does_not_dither_on_the_way(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("B1"))
    first = rooted_robot(stage, at("A5"))
    stage.step()
    rooted_robot(stage, at("C1", dx=15))
    stage.stub("step_into_line", [(1, 0)])
    player.always(running="approach", during="0.5s")
    assert player.blackboard["quarry"] == first
    player.eventually(running="line up", within="0.2s")


def test_it_does_not_line_up_behind_a_wall(bt):
    player = room(bt).spawn("player", at=at("B1"))
    assert player.sense("step_into_line", at("B2", dy=10)) == (0, 0)
    assert player.sense("step_into_line", at("C1", dx=10)) == (1, 0)


def test_it_holds_still_rather_than_walk_into_a_shot(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("B1", dy=20))
    rooted_robot(stage, at("A5"))
    stage.spawn("robot_shot", at=at("B1", -20, 32), heading=0, speed=60)
    player.eventually(branch="hold still", within="1 ticks")
    player.eventually(branch="hunt", within="1s")


def test_once_stopped_it_does_not_hunt_again_at_once(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("B1"))
    rooted_robot(stage, at("A5"))
    stage.stub("route_step", [(0, 0), (0, 1)])
    player.always(branch="hold still", during="0.28s")
    player.eventually(branch="hunt", within="3 ticks")


def test_with_the_room_clear_it_leaves_by_the_door_that_is_fewest_cells_away(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("A4"), max_speed=2 * PIXEL_A_TICK)
    cells = []
    player.always(lambda: cells.append(cell_of(player)) or player.branch == "leave")
    player.eventually(event="escaped", within="3s")
    assert list(dict.fromkeys(cells))[:3] == ["A4", "B4", "B5"]


@pytest.mark.parametrize(("due", "branch"), [(1.1, "hunt"), (0.9, "leave")])
def test_it_leaves_robots_alive_when_otto_is_due(bt, due, branch):
    stage = room(bt)
    player = stage.spawn("player", at=at("B1"))
    rooted_robot(stage, at("A5"))
    stage.stub("otto_due", due)
    stage.step()
    player.expect(branch=branch)


def test_there_is_no_route_into_a_sealed_box(bt):
    player = room(bt, first_room=[245, 0]).spawn("player", at=at("A1"))
    sealed = [cell for cell in ("B2", "B3", "B4") if player.sense("route_step", at(cell)) == (0, 0)]
    assert len(sealed) == 2


def test_it_plays_its_way_out_of_the_first_room(bt):
    stage = bt.stage("berzerk")
    stage.eventually(event="escaped", within="30s")
    stage.expect("metric(robot_destroyed) >= 4 and metric(robot_shot) > 0")


@pytest.mark.soak
@pytest.mark.seeds(2)
def test_a_long_game_goes_from_room_to_room_with_nobody_stalled(bt):
    stage = bt.stage("berzerk")
    for _ in range(20_000):
        stage.step()
        for each in stage.entities():
            assert np.isfinite([*each.position, *each.velocity, each.heading]).all()
        for robot in stage.entities("robot"):
            is_walking = robot.branch in ("close in", "head for player", "follow wall")
            assert (robot.speed > 0) == is_walking
    drawn = [event.tick for event in events(stage, "room")]
    assert np.diff([*drawn, stage.tick]).max() < 45 * 60
    assert stage.metrics["escaped"] >= 10
