import pytest

from support.berzerk import COMPASS, at, causes, dummy, events, room, rooted_robot

HEADINGS = dict(zip(["E", "SE", "S", "SW", "W", "NW", "N", "NE"], range(0, 360, 45), strict=True))


@pytest.mark.parametrize("way", HEADINGS)
def test_it_fires_along_whichever_of_eight_lines_the_player_is_on(bt, way):
    stage = room(bt, shots=1)
    robot = stage.spawn("robot", at=at("B4"))
    dummy(stage, at("B4", *(15 * sign for sign in COMPASS[way])))
    stage.step()
    robot.expect(branch="fire", event="robot_shot")
    (shot,) = stage.entities("robot_shot")
    assert shot.heading == HEADINGS[way]
    assert shot.velocity == pytest.approx([120 * sign for sign in COMPASS[way]])


@pytest.mark.parametrize(("off_line", "shots"), [(-4.5, 0), (-3.5, 1), (3.5, 1), (4.5, 0)])
def test_only_the_players_middle_counts(bt, off_line, shots):
    stage = room(bt, shots=1)
    rooted_robot(stage, at("B4"))
    dummy(stage, at("B2", dy=off_line))
    stage.step(3)
    assert [event.data["heading"] for event in events(stage, "robot_shot")] == [180] * shots


def test_it_fires_at_any_range_and_into_any_wall_which_stops_the_shot(bt):
    stage = room(bt, shots=1, reload=9)
    robot = rooted_robot(stage, at("C5"))
    player = dummy(stage, at("C1"))
    robot.eventually(event="robot_shot", within="1 ticks")
    assert stage.eventually("count(robot_shot) == 0", within="1s") == pytest.approx(
        19 / 120, abs=0.02
    )
    assert player.present


def test_its_shot_kills_the_player(bt):
    stage = room(bt, shots=1)
    rooted_robot(stage, at("B4"))
    player = dummy(stage, at("B3"))
    player.eventually(event="player_killed", within="0.5s")
    assert causes(player) == ["robot_shot"]


def test_its_shot_kills_a_robot_in_between_and_the_player_scores(bt):
    stage = room(bt, shots=1, reload=9)
    shooter, friend = rooted_robot(stage, at("B5")), rooted_robot(stage, at("B4"))
    dummy(stage, at("B1"))
    friend.eventually(event="robot_destroyed", within="0.5s")
    assert causes(friend) == ["robot_shot"]
    assert shooter.alive
    stage.expect("metric(score) == 50 and count(robot_shot) == 0")


def test_it_halts_to_shoot_even_if_the_player_leaves_the_line(bt):
    stage = room(bt, shots=1)
    robot, player = stage.spawn("robot", at=at("B4")), dummy(stage, at("B1"))
    stage.step()
    player.position = at("C1")
    robot.always(branch="fire", during="11 ticks")
    assert robot.position == at("B4")
    robot.eventually(branch="head for player", within="1 ticks")


def test_it_walks_while_it_reloads(bt):
    stage = room(bt, shots=5, reload=0.5)
    robot = stage.spawn("robot", at=at("B5"))
    dummy(stage, at("B1"))
    stage.step(50)
    robot.expect(branches=["fire", "head for player", "fire"])
    assert [event.tick for event in events(stage, "robot_shot")] == [1, 1 + 11 + 30]


@pytest.mark.parametrize("limit", [0, 1, 2])
def test_robots_share_a_stock_of_shots_and_the_lowest_ids_get_them(bt, limit):
    stage = room(bt, shots=limit)
    robots = [stage.spawn("robot", at=place) for place in (at("B5"), at("A4"), at("C4"))]
    dummy(stage, at("B4"))
    stage.step(4)
    assert [event.entity for event in events(stage, "robot_shot")] == [r.id for r in robots[:limit]]
    assert [robot.branch == "fire" for robot in robots] == [place < limit for place in range(3)]


def test_a_robot_that_thinks_seldom_still_fires_one_shot_at_a_time(bt):
    settings = {"robot.think_every": 5, "rules.head_start": 6000, "rules.first_room": [47, 0]}
    stage = bt.stage("berzerk", empty=True, set=settings, stubs={"room_time": 99})
    robot = rooted_robot(stage, at("B5"))
    dummy(stage, at("B1"))
    stage.step(14)
    robot.expect(branch="fire")
    assert stage.metrics["robot_shot"] == 1
