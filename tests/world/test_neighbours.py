import sys
from functools import cache

import numpy as np
import pytest

from bt_ai.packs import steer
from bt_ai.world import neighbours
from bt_ai.world.acceleration import numba_kernels
from support.worlds import world_with

SIZE = np.array([300.0, 200.0])
LAYOUTS = pytest.mark.parametrize("edges", ["wrap", "open"])
COUNTS = pytest.mark.parametrize("count", [2, 30, 400])


def scattered(count, edges):
    random = np.random.default_rng(count)
    world, rows = world_with(
        random.random((count, 2)) * SIZE,
        edges=edges,
        size=SIZE,
        velocity=random.normal(size=(count, 2)),
        heading=random.random(count) * 360,
    )
    offsets = world.position[None] - world.position[:, None]
    if edges == "wrap":
        offsets = (offsets + SIZE / 2) % SIZE - SIZE / 2
    distances = np.linalg.norm(offsets, axis=2)
    np.fill_diagonal(distances, np.inf)
    return world, rows, offsets, distances


@LAYOUTS
@COUNTS
@pytest.mark.parametrize("radius", [0.5, 25, 120])
def test_neighbours_are_those_that_comparing_every_pair_finds(edges, count, radius):
    world, rows, offsets, distances = scattered(count, edges)
    askers, targets = rows[::2], rows[count // 3 :]
    near = world.neighbours(askers, targets, radius)
    expected = np.argwhere(distances[np.ix_(askers, targets)] <= radius)
    found = sorted(zip(near.who.tolist(), near.other.tolist(), strict=True))
    assert found == [(who, targets[other]) for who, other in expected]
    assert np.allclose(np.stack([near.dx, near.dy], 1), offsets[askers[near.who], near.other])


@LAYOUTS
@COUNTS
def test_the_nearest_is_the_one_that_comparing_every_pair_finds(edges, count):
    world, rows, _, distances = scattered(count, edges)
    assert world.nearest(rows, "dot").tolist() == distances.argmin(axis=1).tolist()


@LAYOUTS
@pytest.mark.parametrize("up_to", [2, 9, np.inf])
def test_counting_up_to_a_number_is_exact_below_it(edges, up_to):
    world, rows, _, distances = scattered(900, edges)
    expected = np.minimum((distances <= 18).sum(axis=1), up_to)
    assert world.count_near(rows, "dot", 18, up_to).tolist() == expected.tolist()


@LAYOUTS
@COUNTS
def test_sums_cover_just_the_neighbours_in_view(edges, count):
    world, rows, offsets, distances = scattered(count, edges)
    bearing = np.degrees(np.arctan2(offsets[..., 1], offsets[..., 0])) - world.heading[:, None]
    seen = (distances <= 40) & (np.abs((bearing + 180) % 360 - 180) <= 110)
    sums = world.neighbour_sums(rows, "dot", 40, view=220, close=15)
    pushes = -offsets / distances[..., None] ** 2 * (seen & (distances < 15))[..., None]
    assert sums.count.tolist() == seen.sum(axis=1).tolist()
    assert np.allclose(sums.offset, (offsets * seen[..., None]).sum(axis=1))
    assert np.allclose(sums.velocity, seen @ world.velocity)
    assert np.allclose(sums.separation, pushes.sum(axis=1))


@LAYOUTS
def test_a_sum_has_the_same_bits_whoever_else_asks(edges):
    world, rows, _, _ = scattered(400, edges)
    together = world.neighbour_sums(rows, "dot", 30, 300, 12)
    alone = world.neighbour_sums(rows[77:78], "dot", 30, 300, 12)
    assert all((one[0] == every[77]).all() for one, every in zip(alone, together, strict=True))


@LAYOUTS
def test_numba_gives_numpys_bits_on_any_number_of_threads(edges, monkeypatch):
    pytest.importorskip("numba")
    world, rows, _, _ = scattered(2000, edges)
    world.position[:3] = 50
    world.has_numba = False
    plain = world.neighbour_sums(rows, "dot", 12, 270, 5)
    world.has_numba = True
    assert world.kernels == "numba"
    monkeypatch.setattr("bt_ai.world.fast.ROWS_PER_THREAD", 100)
    for threads in (1, 2, 7):
        monkeypatch.setattr("os.cpu_count", lambda threads=threads: threads)
        fast = world.neighbour_sums(rows, "dot", 12, 270, 5)
        assert all(np.array_equal(a, b) for a, b in zip(plain, fast, strict=True))


@pytest.mark.parametrize("odd", [1.0, np.nan, np.inf])
def test_numba_steers_as_numpy_does(odd):
    pytest.importorskip("numba")
    random, totals = np.random.default_rng(0), []
    rows, velocity = random.integers(0, 2000, 500), random.normal(size=(500, 2))
    weight = np.append(random.normal(size=498), [np.nan, np.inf])
    velocity[7, 0] = odd
    for has_numba in (False, True):
        world, _ = world_with([(x, 0) for x in range(2000)])
        world.has_numba = has_numba
        steer(world, rows, velocity, weight)
        totals.append((world["steer"].tolist(), world["steer_weight"].tolist()))
    assert totals[0] == totals[1]
    assert world["steer"].any()


def test_a_small_world_does_not_load_numba():
    assert scattered(400, "wrap")[0].kernels == "numpy"


def test_the_way_between_two_points_on_a_torus_is_the_short_one():
    world, rows = world_with([(31, 31), (59, 5)], edges="wrap", size=(60, 60))
    assert world.offset(rows, np.array([(29, 29), (1, 5)])).tolist() == [[-2, -2], [2, 0]]


def test_two_on_one_spot_see_each_other_and_are_pushed_different_ways():
    world, rows = world_with([(5, 5), (5, 5)])
    sums = world.neighbour_sums(rows, "dot", 10, close=3)
    assert sums.count.tolist() == [1, 1]
    assert world.nearest(rows, "dot").tolist() == [1, 0]
    assert sums.separation[0] @ sums.separation[1] < 0


def test_one_alone_has_no_nearest():
    world, rows = world_with([(5, 5)])
    assert world.nearest(rows, "dot").tolist() == [-1]


def test_a_pile_up_gives_a_bounded_number_of_pairs():
    world, rows = world_with(np.full((10_000, 2), 50.0))
    assert len(world.neighbours(rows, "dot", 10).who) <= 10_000 * neighbours.cell_limit(10_000)
    assert world.nearest(rows, "dot").tolist() == [1] + [0] * 9_999


@LAYOUTS
@pytest.mark.parametrize(("targets", "most"), [(5, None), (2000, None), (2000, 2), (900, 3)])
def test_numba_finds_numpys_pairs_in_numpys_order(edges, targets, most):
    pytest.importorskip("numba")
    world, rows, _, _ = scattered(2000, edges)
    found = []
    for world.has_numba in (False, True):
        found.append(vars(world.neighbours(rows[::2], rows[:targets], 11, most)))
    assert len(found[0]["who"]) > 10
    assert all(np.array_equal(found[0][part], found[1][part]) for part in found[0])


def test_a_numba_that_cannot_be_loaded_gives_way_to_numpy_with_one_warning(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    monkeypatch.delitem(sys.modules, "bt_ai.world.fast", raising=False)
    monkeypatch.setattr("bt_ai.world.space.numba_kernels", cache(numba_kernels.__wrapped__))
    monkeypatch.setattr("bt_ai.world.space.is_numba_wanted", lambda: True)
    world, rows = world_with([(x, 0) for x in range(2000)])
    with pytest.warns(UserWarning, match="numba is installed but cannot run") as warned:
        counts = [world.count_near(rows, "dot", 1.5).sum() for _ in range(2)]
    assert (counts, world.kernels, len(warned)) == ([3998, 3998], "numpy", 1)
