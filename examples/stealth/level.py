"""The museum: its walls, lines of sight and ways round."""

from collections import deque
from functools import cache

from pygame import Rect, Vector2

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
SIZE = (len(PLAN[0]) * TILE, len(PLAN) * TILE)
TILES = {(x, y): letter for y, row in enumerate(PLAN) for x, letter in enumerate(row)}
WALLS = [Rect(x * TILE, y * TILE, TILE, TILE) for (x, y), mark in TILES.items() if mark == "#"]


def tile_at(point):
    return int(point[0] // TILE), int(point[1] // TILE)


def middle(tile):
    return (tile[0] + 0.5) * TILE, (tile[1] + 0.5) * TILE


def find(letter):
    return next(middle(tile) for tile, mark in TILES.items() if mark == letter)


def is_floor(point):
    return TILES.get(tile_at(point), "#") != "#"


def sight(start, end):
    """The farthest point that can be seen from `start`, looking towards `end`."""
    point = Vector2(start)
    while point != end and is_floor(ahead := point.move_towards(end, 5)):
        point = ahead
    return point


@cache
def ways_to(goal):
    """For each tile of the floor, the next one on a shortest way to the goal."""
    ways, queue = {goal: goal}, deque([goal])
    while queue:
        x, y = queue.popleft()
        for tile in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if tile not in ways and is_floor(middle(tile)):
                ways[tile] = (x, y)
                queue.append(tile)
    return ways


def next_stop(start, goal):
    """Where to head for now: the goal if it is in sight, or else the next tile on the way."""
    if sight(start, goal) == goal:
        return goal
    return middle(ways_to(tile_at(goal)).get(tile_at(start), tile_at(start)))
