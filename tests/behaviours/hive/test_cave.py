"""The map, its outlines, and the tables that stand in for searching every wall."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bt_ai
from bt_ai.behaviours.hive.cave import Cave, cave_of, pairs
from bt_ai.packs import cast, direction
from support.caves import awake_in_rock, height, in_air, world_of


@pytest.fixture(scope="module")
def cave():
    return cave_of(world_of(bt_ai.Simulation.load("hive", set={"alien.count": 0})))


def anywhere(count, width=1400, depth=700):
    x, y = np.random.default_rng(0).random((2, count))
    return x * width + 1j * y * depth


def test_the_tables_tell_rock_from_air_and_give_the_true_height(cave):
    places = anywhere(5000)
    found, true = cave.nearest(places)[2], height(cave.walls, pairs(places))
    assert ((found > 0) == in_air(cave.walls, pairs(places))).all()
    assert np.abs(found)[true < 25] == pytest.approx(true[true < 25])
    assert (np.abs(found) < true * 1.1 + 1e-9).all()
    assert (cave.clearance(places) <= found + 1e-9).all()


def test_rays_tried_on_the_nearest_walls_find_what_rays_tried_on_all_would(cave):
    places = anywhere(1500)
    places = places[in_air(cave.walls, pairs(places))]
    foot, _ = cave.at(*cave.nearest_by_rays(places, 27))
    fan = direction(90 + np.arange(27) * 360 / 27)
    reach, _ = cast(cave.walls, pairs(places).repeat(27, axis=0), np.tile(fan, (len(places), 1)))
    shortest = reach.reshape(-1, 27).min(axis=1)
    assert np.abs(foot - places) == pytest.approx(shortest, rel=0.1)
    assert np.isclose(np.abs(foot - places), shortest).mean() > 0.95


def test_going_the_length_of_a_loop_either_way_comes_back_to_the_start(cave):
    wall, share = np.arange(len(cave.walls)), np.full(len(cave.walls), 0.3)
    for laps in (1, -1, 1000):
        end, rest = cave.along(wall, share, cave.girth[cave.loop] * laps)
        assert (end == wall).all()
        assert rest == pytest.approx(share)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.text("#.", min_size=7, max_size=7), min_size=5, max_size=5), st.integers(1, 4))
def test_on_any_map_a_body_held_to_a_wall_is_in_the_air(rows, stretch):
    text = "\n".join(["#" * 10, *(f"#{row}.#" for row in rows), "#" * 10])
    cave = Cave(text, 100 * stretch, 140)
    for share in (0, 0.3, 0.5):
        foot, normal = cave.at(np.arange(len(cave.walls)), np.full(len(cave.walls), share))
        assert in_air(cave.walls, pairs(foot + normal * cave.headroom)).all()
    places = anywhere(500, 100 * stretch, 140)
    assert ((cave.nearest(places)[2] > 0) == in_air(cave.walls, pairs(places))).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("### #x# ###", "row 2 of the rule 'cave' has 'x'"),
        ("### #..# ###", "row 2 of the rule 'cave' has 4 tiles. Give it 3"),
        ("### #.. ###", "row 2 of the rule 'cave' is open to the outside"),
        ("### #.# #.#", "row 3 of the rule 'cave' is open to the outside"),
        ("### ###", "has no air"),
    ],
)
def test_a_faulty_map_is_refused_by_row(text, message):
    with pytest.raises(bt_ai.Error, match=f"hive.scenario.yaml: .*{message}"):
        bt_ai.Simulation.load("hive", set={"rules.cave": text.replace(" ", "\n")})


def test_walls_of_a_scenarios_own_are_refused_rather_than_overwritten():
    with pytest.raises(bt_ai.Error, match="Draw them in the rule 'cave'"):
        bt_ai.Simulation.loads("scenario: s\nuses: [hive]\nwalls: [[0, 0, 9, 9]]")


@pytest.mark.parametrize("size", [[140, 70], [600, 900], [14_000, 7_000]])
def test_the_cave_stretches_with_the_world_and_still_holds_everyone(size, cave):
    changes = {"world.size": size, "alien.count": 30, "alien.sleep_beyond": np.inf}
    sim = bt_ai.Simulation.load("hive", set=changes)
    world = world_of(sim)
    assert world.walls == pytest.approx(cave.walls * np.tile(np.divide(size, (1400, 700)), 2))
    for _ in range(100):
        sim.step()
        assert not awake_in_rock(world)


def test_editing_the_map_in_a_running_game_digs_a_new_cave_and_buries_nobody():
    sim = bt_ai.Simulation.load("hive", set={"alien.count": 30, "alien.sleep_beyond": np.inf})
    sim.step(60)
    world = world_of(sim)
    world.rules["cave"] = "#####\n#####\n##..#\n#####"
    sim.step()
    assert world.walls[:, 1].min() >= 350
    assert not awake_in_rock(world)
