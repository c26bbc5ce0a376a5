"""Path finding, against a fine raster and against the best way over a grid."""

import itertools
import math

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse import dok_array
from scipy.sparse.csgraph import dijkstra

import bt_ai
from bt_ai.packs import closest, length
from bt_ai.world.barriers import Barriers
from bt_ai.world.routes.cache import PathFinders


def along(way):
    return np.concatenate([np.linspace(a, b, 60) for a, b in itertools.pairwise(way)])


@pytest.mark.parametrize(("seed", "radius"), [(0, 3), (1, 8), (2, 15), (3, 0.123)])
def test_among_loose_walls_every_way_is_found_and_keeps_its_clearance(seed, radius):
    random = np.random.default_rng(seed)
    starts = random.uniform(0, 300, (25, 2))
    walls = np.hstack([starts, starts + random.normal(0, 50, (25, 2))])
    walls[0] = 0, 60, 60, 0  # which fences off a corner
    circles = np.array([(1, 70.0, 200, 40), (2, 220, 90, 2)])

    def room(points):
        gaps = [length(points - circle[1:3]) - circle[3] for circle in circles]
        return np.min([length(closest(walls, points)[0] - points), *gaps], axis=0)

    barriers = Barriers(walls, None, circles)
    finder = PathFinders(barriers, np.full(2, 300.0), "bounce", None).get(radius)
    points = (np.indices((200, 200)).reshape(2, -1).T + 0.5) * 1.5
    regions = ndimage.label((room(points) > 1.03 * radius + 0.8).reshape(200, 200))[0].ravel()
    first, second = random.choice(np.flatnonzero(regions), (2, 500))
    reached = finder.reaches(points[first], points[second])
    assert reached[regions[first] == regions[second]].all() and not reached.all()
    for start, goal in zip(points[first[reached][:15]], points[second[reached]], strict=False):
        way = finder.path(start, goal)
        assert way[[0, -1]].tolist() == [start.tolist(), goal.tolist()]
        assert room(along(way)).min() > radius - 1e-5


def test_a_levels_path_is_never_longer_than_the_best_over_its_tiles():
    floor = np.random.default_rng(0).random((24, 24)) > 0.25
    floor[:2, :2] = [[True, False], [False, True]]
    level = bt_ai.Level.from_rows(["".join(row) for row in np.where(floor, ".", "#")], tile=1)
    graph = dok_array((576, 576))
    for (y, x), (v, u) in itertools.combinations(np.argwhere(floor).tolist(), 2):
        if max(abs(y - v), abs(x - u)) == 1 and floor[y, u] and floor[v, x]:
            graph[24 * y + x, 24 * v + u] = math.hypot(y - v, x - u)
    cells = np.flatnonzero(floor)
    start = cells[len(cells) // 2]
    best = dijkstra(graph.tocsr(), directed=False, indices=start)
    assert np.isinf(best[cells]).any()
    for goal in [*cells[::12], *cells[np.isinf(best[cells])]]:
        way = level.path(*((cell % 24 + 0.5, cell // 24 + 0.5) for cell in (start, goal)), 0.4)
        assert (way is None) == np.isinf(best[goal])
        if way:
            assert length(np.diff(way, axis=0)).sum() <= best[goal] + 1e-9
            places = along(way)
            assert (
                length(closest(np.array(level.walls).reshape(-1, 4), places)[0] - places).min()
                > 0.4 - 1e-5
            )


def test_a_body_wider_than_a_tile_takes_only_the_passage_that_it_fits():
    rows = ["....#....", "....#....", "....#....", ".........", "....#....", *["." * 9] * 2]
    level, start, goal = bt_ai.Level.from_rows(rows, tile=10), (20, 20), (70, 20)
    assert max(y for _, y in level.path(start, goal, 4)) < 40
    assert max(y for _, y in level.path(start, goal, 9)) > 58
    assert level.path(start, goal, 10.1) is None


def test_a_level_answers_for_straight_lines_and_for_points_that_are_no_floor():
    level = bt_ai.Level.from_rows(["...", ".#.", "..."], tile=10)
    assert level.path((2, 2), (28, 3)) == [(2, 2), (28, 3)]
    assert level.path((5, 5), (29, 5), radius=4) == [(5, 5), (26, 5)]
    assert level.path((5, 5), (15, 15)) is level.path((5, 5), (99, 5)) is None
    lines = [((5, 5), (25, 5)), ((5, 5), (25, 25)), ((14, 14), (16, 16))]
    assert [level.clear_line(*line) for line in lines] == [True, False, False]
    with pytest.raises(bt_ai.UsageError, match="'radius' must be"):
        level.path((5, 5), (25, 5), math.nan)


def test_ways_are_the_same_however_few_fields_are_kept(monkeypatch):
    walls = np.array([[100.0, 0, 100, 250], [200, 50, 200, 300]])
    starts, targets = np.random.default_rng(0).uniform(0, 300, (2, 40, 2))
    found = []
    for room in (10**8, 1):
        monkeypatch.setattr("bt_ai.world.routes.finder._FIELD_BYTES", room)
        finder = PathFinders(Barriers(walls), np.full(2, 300.0), "bounce", None).get(5.0)
        found.append(np.column_stack(finder.legs(starts, targets)))
    assert np.array_equal(*found, equal_nan=True)
    assert 10 < np.isfinite(found[0]).all(axis=1).sum() < 40
