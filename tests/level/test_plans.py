import numpy as np
import pytest

import bt_ai
from bt_ai import Level
from bt_ai.level import outlines
from support.tiled import drawn

ROWS = ["####", "#..#", "#.##"]
MOVING_AI = "type octile\nheight 2\nwidth 4\nmap\n.@OT\nWGS.\n"


def test_the_walls_are_the_longest_edges_of_the_floor():
    level = Level.from_rows(["..#", "..."], tile=10)
    assert level.size == (30, 20)
    assert sorted((*start, *end) for start, end in level.walls) == [
        (0, 0, 0, 20), (0, 0, 20, 0), (0, 20, 30, 20), (20, 0, 20, 10), (20, 10, 30, 10),
        (30, 10, 30, 20),
    ]  # fmt: skip


def test_the_rectangles_of_a_grid_cover_each_solid_tile_once():
    solid = np.random.default_rng(0).random((30, 20)) < 0.6
    covered = np.zeros(solid.shape, int)
    for x1, y1, x2, y2 in outlines.rectangles(solid).astype(int):
        covered[y1:y2, x1:x2] += 1
    assert (covered == solid).all()
    assert outlines.rectangles(np.ones((5, 3), bool)).tolist() == [[0, 0, 3, 5]]


@pytest.mark.parametrize(
    "data",
    [
        b"####\r\n#..#\r\n#.##\r\n",
        b"####\r#..#\r#.##",
        b"\xef\xbb\xbf####\n#..#\n#.##",
        "####\n#..#\n#.##".encode("utf-16"),
        b"\n####   \n#  # \t\n#.##\n\n  \n",
        "####\n#é$#\n#.##\x1a".encode("cp1252"),
        "####\n#e\u0301.#\n#.##".encode(),
    ],
)
def test_a_plan_loads_however_its_editor_saved_it(write, data):
    assert drawn(Level.load(write("level.txt", data), tile=10)) == ROWS


def test_a_short_row_ends_in_floor_and_the_outside_is_solid():
    level = Level.from_rows(["###", "#", "", "~~#"], tile=10, solid="~")
    assert drawn(level) == ["###", "#..", "...", "###"]
    assert all(level.is_solid(point) for point in [(-1, 15), (30, 15), (15, float("inf"))])


def test_a_moving_ai_map_has_its_own_marks(write):
    assert drawn(Level.load(write("a.map", MOVING_AI), tile=1), 1) == [".###", "#..."]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "a.txt:1: the level is empty"),
        ("##\n#\t#", "a.txt:2: a tab has no fixed width"),
        ("\x89PNG\0\0\1" + "x" * 99, "is not text"),
        ("#" * 3000 + "\n#" * 3000, "3,000 x 3,001 tiles, more than 4,194,304"),
        ("#\n" * 70_000, "more than 65,536 rows"),
        ("#" * 16_000_001, "past 16,000,000 bytes"),
        (("#." * 400 + "\n\n") * 400, "walls, more than 500,000"),
        (MOVING_AI.replace("T", "?"), "a.txt:5: '?' is not in the legend"),
        (MOVING_AI.replace("S.", "S"), "a.txt:6: this row has 3 tiles, but the header says 4"),
        (MOVING_AI.replace("height 2", "height 3"), "has 2 rows, but its header says 3"),
        (MOVING_AI.replace("height 2", "height 99999999"), "more than 4,194,304"),
        (MOVING_AI.replace("map\n", ""), "header of this Moving AI map is not complete"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_plan_is_refused_with_its_place(write, refusal, text, told):
    assert told in refusal(Level.load, write("a.txt", text))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Level.from_rows(ROWS, tile=0),
        lambda: Level.from_rows([[1, 0]]),
        lambda: Level.from_rows(ROWS).is_solid((1, 2, 3)),
        lambda: Level.from_rows(ROWS).is_solid((float("nan"), 0)),
    ],
)
def test_a_wrong_argument_is_a_usage_error(misuse):
    with pytest.raises(bt_ai.UsageError):
        misuse()
