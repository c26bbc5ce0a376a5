"""The museum: its plan, and the walls in it."""

import bt_ai
from pygame import Rect

TILE = 40
PLAN = """\
########################
#..........#...........#
#.a......b.#.e.......f.#
#...####...#...##.##...#
#...####.......#...#...#
#...####.......#.$.#...#
#.d......c.#...#####...#
#..........#.h.......g.#
####..######...........#
#......#...#####..######
#......#...............#
#..##....i...##...##.j.#
#..##........##...##...#
#@.....#...............#
########################""".splitlines()
LEVEL = bt_ai.Level.from_rows(PLAN, tile=TILE)
TILES = [
    (mark, Rect(x * TILE, y * TILE, TILE, TILE))
    for y, row in enumerate(PLAN)
    for x, mark in enumerate(row)
]
WALLS = [rect for mark, rect in TILES if mark == "#"]


def find(letter):
    return next(rect.center for mark, rect in TILES if mark == letter)
