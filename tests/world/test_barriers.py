"""The index of walls, obstacles and doors, and what it promises of sight and of solid bodies."""

import numpy as np
import pytest

from bt_ai.packs import cast, closest, contacts, direction, length, raycast, shift
from bt_ai.world import motion
from bt_ai.world.barriers import Barriers
from bt_ai.world.rows import Template
from bt_ai.world.space import CLOSED_DOORS
from support.worlds import world_with


def scene(points, walls=(), obstacles=(), **options):
    world, rows = world_with(points, **options)
    world.walls = np.array(walls, float).reshape(-1, 4)
    world.templates.append(Template("obstacle", "obstacle", {"solid": False}, {}, {}))
    circles = np.array(obstacles, float).reshape(-1, 3)
    world.spawn("obstacle", circles[:, :2], radius=circles[:, 2])
    world.settle()
    return world, rows


def scattered_walls(random, count):
    starts = random.uniform(0, 1000, (count, 2))
    return np.hstack(
        [starts, starts + random.normal(0, 1, (count, 2)) * random.choice([5, 200], (count, 1))]
    )


def test_the_index_finds_what_comparing_each_with_each_finds():
    random = np.random.default_rng(1)
    walls = scattered_walls(random, 400)
    origins, rays = random.uniform(-200, 1200, (600, 2)), random.normal(0, 200, (600, 2))
    reach, which = cast(walls, origins, rays)
    share, found = Barriers(walls).cast(origins, rays)
    assert 100 < (reach <= 1).sum() < 550
    assert np.array_equal(share, np.where(reach <= 1, reach, np.inf))
    assert np.array_equal(found, np.where(reach <= 1, which, -1))
    assert Barriers(walls).closest_wall(origins) == pytest.approx(closest(walls, origins)[0])


@pytest.mark.parametrize("period", [None, np.array([1000.0, 1000.0])])
def test_a_disc_stops_where_it_first_touches_whoever_else_is_asked(period):
    random = np.random.default_rng(2)
    circles = np.column_stack(
        [np.arange(30), random.uniform(0, 1000, (30, 2)), 2.0 ** (np.arange(30) % 7)]
    )
    barriers = Barriers(scattered_walls(random, 60), None, circles, period)
    origins, rays = random.uniform(0, 1000, (400, 2)), random.normal(0, 150, (400, 2))
    is_free = barriers.clearance(origins, 8) > 8
    origins, rays = origins[is_free], rays[is_free]
    share, _ = barriers.cast(origins, rays, 8)
    alone = [barriers.cast(origins[n : n + 1], rays[n : n + 1], 8)[0][0] for n in range(60)]
    assert share[:60].tolist() == alone
    for part in np.linspace(0, 1, 25):
        places = origins + rays * (part * np.minimum(share, 1))[:, None]
        room = barriers.clearance(places if period is None else places % period, 9)
        assert room.min() > 8 - 1e-6
    assert room[share <= 1] == pytest.approx(8)


def test_a_ray_tells_what_it_hit_and_where():
    world, _ = scene([(0, 0)], [(50, -10, 50, 10)], [(0, 50, 10)])
    world.state[CLOSED_DOORS] = np.array([[7.0, -20, -10, -20, 10]])
    rays = np.array([(100, 0), (0, 100), (-100, 0), (0, -100), (np.nan, 0)])
    hits = raycast(world, np.zeros((5, 2)), rays)
    assert hits.clear.tolist() == [False, False, False, True, False]
    assert hits.entity.tolist() == [0, 2, 7, 0, 0]
    assert hits.point[:4].tolist() == [[50, 0], [0, 40], [-20, 0], [0, -100]]
    spared = raycast(world, np.zeros((3, 2)), rays[:3], ignore=[np.array([0, 2, 7])])
    assert spared.clear.tolist() == [False, True, True]


def test_sight_and_bodies_are_stopped_across_an_edge_that_wraps():
    world, rows = scene([(95, 20), (85, 70)], [(2, 0, 2, 40)], [(3, 70, 10)], edges="wrap")
    rays = np.array([(20.0, 0), (20.0, 0)])
    assert raycast(world, world.position[rows], rays).fraction == pytest.approx([0.35, 0.4])
    for _ in range(5):
        world.velocity[rows], world["coasts"][rows] = (70, 0), True
        motion.move(world)
    assert world.position[rows, 0] == pytest.approx([97, 88])


def test_a_giant_among_many_small_hides_none_of_them():
    small = [(20 * (n % 60), 20 * (n // 60), 2) for n in range(3000)]
    world, rows = scene([(x + 6, y) for x, y, _ in small], (), [*small, (600, -1e5, 99_000)])
    assert len(contacts(world, rows, "obstacle")[0]) == 3000
    assert not raycast(world, world.position[rows], np.tile((-6.0, 0), (3000, 1))).clear.any()
    motion.move(world)
    assert world.position[rows, 0] == pytest.approx([x + 7 for x, _, _ in small])


def leaky_pen(random, width):
    """A star with sharp points, whose outline has gaps, and pillars, just too tight to pass."""
    count = random.integers(3, 9)
    turns = np.arange(2 * count) * 180 / count + random.uniform(0, 20, 2 * count)
    corners = 500 + direction(turns) * np.resize([400, 70], (2 * count, 1))
    walls, pillars = [], []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        way, middle = (end - start) / length(end - start), (start + end) / 2
        pillar = random.choice([0, 0.5, 12])
        half = pillar + width if pillar else width / 2
        walls += [(*start, *(middle - way * half)), (*(middle + way * half), *end)]
        pillars += [(*middle, pillar)] if pillar else []
    return corners, walls, pillars


def is_inside(corners, points):
    (x1, y1), (x2, y2), (x, y) = corners.T, np.roll(corners, -1, axis=0).T, points.T[..., None]
    return (((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))).sum(
        axis=1
    ) % 2 > 0


@pytest.mark.parametrize(
    "seed", [0, 4, 8, *(pytest.param(n, marks=pytest.mark.soak) for n in (1, 2, 3, 5, 6, 7))]
)
def test_no_solid_body_passes_a_wall_a_corner_or_a_narrow_gap_at_any_speed(seed):
    random, radius = np.random.default_rng(seed), [0.5, 5, 14][seed % 3]
    corners, walls, pillars = leaky_pen(random, 2 * radius * 0.999)
    edges = ["open", "wrap", "bounce"][seed // 3]
    options = {"edges": edges, "size": (1000, 1000), "radius": radius, "coasts": True}
    world, rows = scene([(500, 500)] * 120, walls, pillars, max_speed=1e9, **options)
    aims = np.vstack([corners, np.array(walls)[::2, 2:], (corners + np.roll(corners, 1, 0)) / 2])
    speed, closest_call = 10 ** random.uniform(1.5, 5, (len(rows), 1)), np.inf
    for tick in range(80):
        if tick % 20 == 0:
            aim = aims[random.integers(len(aims), size=len(rows))]
            aim = aim + (aim - 500) * random.uniform(0, 0.1, (len(rows), 1))
        way = aim - world.position[rows] + random.normal(0, 0.3, (len(rows), 2))
        world.velocity[rows] = way / length(way)[:, None] * speed
        if tick % 5 == 4:
            shift(world, rows, world.velocity[rows] / 10)
        else:
            motion.move(world)
        places = world.position[rows]
        gaps = [length(closest(world.walls, places)[0] - places)]
        gaps += [length(places - (x, y)) - size for x, y, size in pillars]
        closest_call = min(closest_call, np.min(gaps))
        assert is_inside(corners, places).all()
    assert closest_call == pytest.approx(radius, abs=1e-5)


@pytest.mark.parametrize("speed", [30, 300, 30_000])
def test_a_body_passes_a_gap_as_wide_as_itself(speed):
    walls = [(50, -99, 50, -5), (50, 5, 50, 99)]
    world, _ = scene([(0, 0)], walls, coasts=True, velocity=(speed, 0))
    for _ in range(20):
        motion.move(world)
    assert world.position[0] == pytest.approx((2 * speed, 0))


def test_a_body_placed_on_a_wall_or_in_an_obstacle_comes_out():
    world, rows = scene([(50, 0), (200, 0)], [(50, -99, 50, 99)], [(200, 0, 30)])
    motion.move(world)
    assert length(world.position[rows] - [(50, 0), (200, 0)]) == pytest.approx([5, 35])
