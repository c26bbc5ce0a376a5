import itertools

import pytest

from support.berzerk import at, causes, cell_of, dummy, quick_robot, room, way_of


@pytest.mark.parametrize(
    ("place", "way"),
    [(at("C1"), "SW"), (at("A1"), "NW"), (at("A5"), "NE"), (at("C5"), "SE"),
     (at("B1"), "W"), (at("B5"), "E"), (at("A4"), "N"), (at("C4"), "S")],
)  # fmt: skip
def test_with_no_wall_in_its_cell_it_heads_for_the_player_in_one_of_eight_ways(bt, place, way):
    stage = room(bt)
    robot = stage.spawn("robot", at=at("B4"))
    dummy(stage, place)
    stage.step()
    robot.expect(branch="head for player")
    assert way_of(robot) == way
    assert max(map(abs, robot.velocity)) == pytest.approx(19.8, abs=0.01)


def test_it_keeps_its_margin_from_a_wall_of_its_cell(bt):
    stage = room(bt)
    robot = quick_robot(stage, at("B3"))
    dummy(stage, at("B1"))
    robot.eventually(branch="stand", within="1s")
    assert robot.position.x - 56 == pytest.approx(0.85 * 48, abs=1)


@pytest.mark.parametrize(
    ("cell", "player", "node", "way"),
    [("B3", "A1", "left or right", "W"), ("A4", "C1", "up or down", "S")],
)
def test_with_half_its_step_blocked_it_follows_the_wall(bt, cell, player, node, way):
    stage = room(bt)
    robot = stage.spawn("robot", at=at(cell))
    dummy(stage, at(player))
    stage.step()
    robot.expect(branch="follow wall", running=node)
    assert way_of(robot) == way


@pytest.mark.parametrize(("cell", "player"), [("A3", "C5"), ("A4", "A1")])
def test_with_no_clear_half_left_it_stands(bt, cell, player):
    stage = room(bt)
    robot = stage.spawn("robot", at=at(cell))
    dummy(stage, at(player))
    robot.always(branch="stand", during="5 ticks")
    assert robot.position == at(cell)


def test_it_walks_the_articles_way_through_a4_b4_b3_b2_and_a2(bt):
    stage = room(bt)
    robot, player = quick_robot(stage, at("A4")), dummy(stage, at("C1"))
    steps = []
    while robot.position.x > 70 and stage.tick < 300:
        if robot.position.x < 164:
            player.position = at("A1", dy=-20)
        stage.step()
        steps.append((cell_of(robot), way_of(robot)))
    assert [cell for cell, _ in itertools.groupby(c for c, _ in steps)] == [
        "A4", "B4", "B3", "B2", "A2",
    ]  # fmt: skip
    legs = [(way, len(list(leg))) for way, leg in itertools.groupby(way for _, way in steps)]
    # It rounds the last two corners with a few pixels of diagonal.
    assert [way for way, pixels in legs if pixels > 5] == ["S", "SW", "NW", "W", "N", "W"]


def test_astride_two_cells_it_minds_the_walls_of_both(bt):
    stage = room(bt)
    astride, clear = (stage.spawn("robot", at=at("B4", dx, dy)) for dx, dy in [(-21, 0), (-18, 15)])
    dummy(stage, at("A1"))
    stage.step()
    assert (cell_of(astride), way_of(astride)) == ("B4", "W")
    assert way_of(clear) == "NW"


def test_it_can_be_lured_into_the_end_of_a_wall(bt):
    stage = room(bt)
    robot = quick_robot(stage, at("B2", dy=-34))  # in line with the wall on top of B3
    dummy(stage, at("B4", dy=-34))
    robot.eventually(event="robot_destroyed", within="1s")
    assert causes(robot) == ["wall"]


@pytest.mark.parametrize("cell", ["A3", "B4"])
def test_in_the_players_cell_it_closes_in_walls_or_no_walls(bt, cell):
    stage = room(bt)
    robot = stage.spawn("robot", at=at(cell, -10, -20))
    dummy(stage, at(cell, 15, 25))
    stage.step()
    robot.expect(branch="close in")
    assert way_of(robot) == "SE"


def test_it_takes_an_open_door_for_a_wall(bt):
    stage = room(bt)
    robot = stage.spawn("robot", at=at("B5"))
    assert robot.sense("can_see", (255, 128))
    dummy(stage, at("C5", dx=15))
    stage.step()
    assert way_of(robot) == "S"


@pytest.mark.parametrize(("number", "share"), [(1, 1 / 4), (2, 1 / 3), (3, 1 / 2), (4, 1), (9, 1)])
@pytest.mark.parametrize("player", [at("B4", dx=-20), at("B1")])
def test_it_gets_faster_for_four_rooms(bt, number, share, player):
    stage = room(bt)
    stage.stub("room_number", number)
    robot = quick_robot(stage, at("B4"))
    dummy(stage, player)
    stage.step()
    assert robot.speed == pytest.approx(60 * share)


def test_level_with_the_player_it_does_not_shiver(bt):
    stage = room(bt)
    robot = quick_robot(stage, at("B5", dy=-3.3))
    dummy(stage, at("B1"))
    stage.step(4)
    robot.always(lambda: way_of(robot) == "W", during="20 ticks")


@pytest.mark.parametrize(("reload", "ticks"), [(80 / 60, 80), (5 / 60, 30)])
def test_in_a_new_room_it_does_nothing_for_its_reload_time_or_half_a_second(bt, reload, ticks):
    stage = room(bt, shots=1, reload=reload, awake=False)
    robot = stage.spawn("robot", at=at("B4"))
    dummy(stage, at("B4", dx=-20))
    robot.always(branch="wake up", during=f"{ticks - 1} ticks")
    assert robot.position == at("B4")
    robot.eventually(branch="fire", within="1 ticks")


def test_with_no_player_it_stands(bt):
    robot = room(bt, shots=1).spawn("robot", at=at("A1"))
    robot.always(branch="stand", during="3 ticks")
