import itertools

import numpy as np
import pytest

from bt_ai.behaviours.berzerk import pillar_walls
from bt_ai.capture.simulations import frame_of, scene_of
from bt_ai.packs import DOWN, FIRE, LEFT, RIGHT, UP, UsageError
from bt_ai.render.strokes import overlay_strokes
from bt_ai.simulation.simulation import run_of
from support.berzerk import (
    ROOM,
    at,
    causes,
    cell_of,
    dummy,
    events,
    quick_robot,
    room,
    rooted_robot,
    way_of,
)

CELLS = [row + column for row in "ABC" for column in "12345"]


def test_the_walls_stand_where_the_rooms_letters_say(bt):
    assert pillar_walls(*ROOM) == "WENENSSS"
    stage = room(bt)
    scout, parted = stage.spawn("robot"), set()
    for one, other in itertools.combinations(CELLS, 2):
        scout.position = at(one)
        if scout.sense("distance", at(other)) in (48, 68) and not scout.sense("can_see", at(other)):
            parted.add(f"{one} {other}")
    assert parted == {"A1 B1", "A3 B3", "A3 A4", "A5 B5", "B1 B2", "C2 C3", "C3 C4", "C4 C5"}


@pytest.mark.parametrize(
    ("place", "out", "back", "next_room", "arrives_in"),
    [
        (at("A3", dy=-32), UP, DOWN, (47, 255), "C3"),
        (at("C3", dy=32), DOWN, UP, (47, 1), "A3"),
        (at("B5", dx=22), RIGHT, LEFT, (48, 0), "B1"),
    ],
)
def test_a_door_leads_to_the_next_room_and_closes(bt, place, out, back, next_room, arrives_in):
    stage = room(bt)
    player = dummy(stage, place, keys=out)
    player.eventually(event="escaped", within="0.5s")
    x, y = next_room
    assert events(stage, "room")[-1].data == {"x": x, "y": y, "walls": pillar_walls(x, y)}
    assert cell_of(player) == arrives_in
    player.keys = back
    player.eventually(event="player_killed", within="0.5s")
    assert causes(player) == ["wall"]


def test_a_new_room_has_fresh_robots_and_nothing_from_the_last(bt):
    stage = bt.stage("berzerk", set={"robot.count": 5})
    stage.remove(stage.entities("robot")[0])
    stage.spawn("otto", at=at("B3"))
    stage.spawn("robot_shot", at=at("B3"))
    player, *left_behind = stage.entities()
    player.position = at("B5", dx=26)
    stage.step()
    stage.expect("count(robot) == 5 and metric(room) == 2", event="escaped")
    assert not any(each.alive for each in left_behind)
    assert player.sense("room_time") == 0


@pytest.mark.parametrize("count", [1, 11, 12, 44, 99])
@pytest.mark.seeds(2)
def test_robots_start_clear_of_walls_doors_and_each_other(bt, count):
    stage = bt.stage("berzerk", set={"robot.count": count})
    stage.step()
    robots = stage.entities("robot")
    assert len(robots) == stage.metrics["robots"] == count
    assert not {cell_of(robot) for robot in robots} & {"A3", "B1", "B5", "C3"}


def test_a_scenario_may_keep_its_own_places(bt):
    stage = bt.stage("berzerk", set={"rules.arrange_first_room": False, "robot.count": 99})
    assert "B1" in {
        cell_of(robot) for robot in stage.entities("robot") if 26 < robot.position.y < 230
    }


def test_a_dead_player_comes_back_in_another_room(bt):
    stage = room(bt, death_pause=0.25)
    player = dummy(stage, at("A4", dx=-20))
    player.eventually(event="player_killed", within="1 ticks")
    assert not player.present
    assert stage.eventually(event="room") == pytest.approx(0.25)
    assert player.present
    assert cell_of(player) == "B1"
    assert events(stage, "room")[-1].data["x"] != ROOM[0]


def test_players_do_not_harm_each_other_and_the_room_lasts_while_one_lives(bt):
    stage = room(bt, death_pause=0)
    dummy(stage, at("B3"), keys=FIRE)
    dummy(stage, at("B3", dx=8))
    dummy(stage, at("A4", dx=-20))
    stage.step(10)
    stage.expect("count(player) == 2 and metric(player_shot) == 1 and metric(room) == 1")


def test_no_speed_gets_a_body_through_a_wall(bt):
    stage = room(bt)
    player = stage.spawn("player", at=at("A3", dx=9), piloted=True, keys=RIGHT, max_speed=2400)
    stage.step(2)
    assert causes(player) == ["wall"]


def test_a_robots_touch_kills_both(bt):
    stage = room(bt)
    robot, player = quick_robot(stage, at("B4", dx=15)), dummy(stage, at("B4"))
    player.eventually(event="player_killed", within="0.5s")
    assert (causes(player), causes(robot)) == (["robot"], ["player"])


def test_robots_do_not_avoid_each_other(bt):
    stage = room(bt)
    robots = [quick_robot(stage, at("B4", dy=dy)) for dy in (-10, 10)]
    dummy(stage, at("B1"))
    stage.eventually("count(robot) == 0", within="0.5s")
    assert [causes(robot) for robot in robots] == [["robot"], ["robot"]]


def test_each_robot_scores_50_and_a_cleared_room_10_more_for_each(bt):
    stage = bt.stage("berzerk", set={"robot.count": 3, "player.count": 0})
    scores = []
    for robot in stage.entities("robot"):
        robot.position = (8, 50)
        stage.step()
        scores.append(stage.metrics["score"])
    assert scores == [50, 100, 180]


@pytest.mark.parametrize(
    ("score", "shots", "speed", "frames"),
    [
        (0, 0, 60, 80), (299, 0, 60, 80), (300, 1, 60, 80), (1500, 2, 60, 20), (3000, 3, 60, 10),
        (4500, 4, 60, 10), (7499, 5, 60, 15), (7500, 1, 120, 60), (9000, 1, 120, 50),
        (10000, 2, 120, 35), (11000, 3, 120, 25), (13000, 4, 120, 20), (15000, 5, 120, 15),
        (17000, 5, 120, 10), (99000, 5, 120, 5),
    ],
)  # fmt: skip
def test_shots_follow_the_difficulty_table(bt, score, shots, speed, frames):
    settings = {"rules.head_start": score, "rules.first_room": ROOM}
    stage = bt.stage("berzerk", empty=True, set=settings, stubs={"room_time": 99})
    robots = [rooted_robot(stage, at("B3", dx=20 * place)) for place in range(6)]
    dummy(stage, at("B1"))
    stage.step()
    assert [shot.speed for shot in stage.entities("robot_shot")] == pytest.approx([speed] * shots)
    assert robots[0].sense("robot_delay") * 60 == pytest.approx(frames)


def test_the_score_changes_the_difficulty_only_at_the_next_room(bt):
    stage = room(bt, head_start=0, difficulty=[[0, 0, 60, 2], [50, 1, 60, 1]])
    player = dummy(stage, at("B5"))
    stage.spawn("robot", at=at("A4", dx=-22))
    stage.step(2)
    assert (stage.metrics["score"], player.sense("robot_delay")) == (50, 2)
    player.position = at("B5", dx=26)
    stage.step()
    assert player.sense("robot_delay") == 1


@pytest.mark.parametrize(
    "rule", [{"first_room": 3}, {"first_room": [1, "a"]}, {"difficulty": []}, {"difficulty": [[1]]}]
)
def test_a_malformed_rule_is_refused_by_name(bt, rule):
    with pytest.raises(UsageError, match=f"the rule '{next(iter(rule))}' must be"):
        room(bt, **rule)


def test_the_maze_fills_a_world_of_any_size(bt):
    stage = bt.stage("berzerk", set={"world.size": [512, 512]})
    (player,) = stage.entities("player")
    assert player.position == (30, 256)
    assert player.sense("nearest_wall") == (16, 256)


def test_the_keys_walk_or_with_fire_held_aim(bt):
    stage = room(bt)
    player = dummy(stage, at("B4"), keys=UP | RIGHT)
    stage.step()
    assert (way_of(player), player.heading) == ("NE", 0)
    player.keys = FIRE
    stage.step()
    player.keys = FIRE | LEFT
    stage.step(20)
    assert way_of(player) == "still"
    assert [event.data["heading"] for event in events(stage, "player_shot")] == [315, 180]


def test_a_player_has_two_shots_in_the_air_at_most(bt):
    stage = room(bt, player_shot_speed=10)
    dummy(stage, at("B4"), keys=FIRE)
    stage.step(50)
    assert stage.metrics["player_shot"] == 2


def test_a_shot_through_a_door_is_gone(bt):
    stage = room(bt)
    stage.spawn("player_shot", at=at("B5"), heading=0, speed=180)
    stage.eventually("count(player_shot) == 0", within="0.25s")


def test_overlays_show_the_selected_robots_lines_and_the_walls_that_it_knows(bt):
    stage = room(bt)
    robot, _ = rooted_robot(stage, at("A3")), rooted_robot(stage, at("C5"))
    stage.step()
    scene = scene_of(run_of(stage))
    strokes = overlay_strokes(scene, frame_of(run_of(stage), scene), robot.id)
    drawn = {stroke.label: stroke.segments for stroke in strokes}
    assert drawn["firing lines"][:, 0].tolist() == [list(at("A3"))] * 8
    middles = drawn["walls it knows"].mean(axis=1) - at("A3")
    assert np.sign(middles).tolist() == [[0, -1], [0, 1], [1, 0]]
    assert len(drawn["cells"]) == 4 * 3 + 5 * 2
