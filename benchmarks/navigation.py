"""Path finding and walls against their targets. Needs the extra `bench`.

python benchmarks/navigation.py [MAP.map SCENARIO.scen]...

The maps and their published queries are those of the Moving AI benchmarks (Sturtevant, 2012).
"""

import gc
import itertools
import json
import math
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import yardstick

import bt_ai
from bt_ai.packs import closest, length

RADIUS = 0.4
"""In tiles."""


def cpu_seconds(work, *args):
    started = time.process_time()
    result = work(*args)
    return time.process_time() - started, result


def public_map(file, queries):
    from pathfinding.core.diagonal_movement import DiagonalMovement
    from pathfinding.core.grid import Grid
    from pathfinding.finder.a_star import AStarFinder

    rows = [line.split("\t")[4:] for line in Path(queries).read_text("utf-8").splitlines()[1:]]
    rows = sorted(([*map(float, row)] for row in rows if row), key=lambda row: row[4])
    level = bt_ai.Level.load(file, tile=1)
    walls = np.array(level.walls).reshape(-1, 4)

    def ours(row):
        return level.path((row[0] + 0.5, row[1] + 0.5), (row[2] + 0.5, row[3] + 0.5), RADIUS)

    first, _ = cpu_seconds(ours, rows[-1])
    ratios, clearance = [], math.inf
    for row in rows[:: max(1, len(rows) // 300)]:
        way = np.array(ours(row))
        ratios.append(length(np.diff(way, axis=0)).sum() / max(row[4], 1e-9))
        for a, b in itertools.pairwise(way):
            low, high = np.minimum(a, b) - 1, np.maximum(a, b) + 1
            ends = walls.reshape(-1, 2, 2)
            near = walls[((ends.max(axis=1) >= low) & (ends.min(axis=1) <= high)).all(axis=1)]
            places = np.linspace(a, b, int(20 * math.dist(a, b)) + 2)
            if len(near):
                clearance = min(clearance, length(closest(near, places)[0] - places).min())
    print(
        f"{Path(file).name}: {len(ratios)} paths are {np.mean(ratios):.3f} of the optimum on "
        f"average, and at most {max(ratios):.5f}; least clearance {clearance:.3f} for {RADIUS}"
    )
    lines = Path(file).read_text("utf-8").splitlines()[4:]
    grid = Grid(matrix=[[mark in ".GS" for mark in line] for line in lines])
    finder = AStarFinder(diagonal_movement=DiagonalMovement.only_when_no_obstacle)
    level = bt_ai.Level.load(file, tile=1)  # which has none of these goals cached
    ours(rows[0])
    spent = np.zeros(2)
    for row in (chosen := rows[len(rows) // 48 :: len(rows) // 24]):
        x1, y1, x2, y2 = map(int, row[:4])
        grid.cleanup()
        grid.dirty = False  # so that its clearing up is not timed
        theirs, _ = cpu_seconds(finder.find_path, grid.node(x1, y1), grid.node(x2, y2), grid)
        spent += theirs, cpu_seconds(ours, row)[0]
    theirs, own = spent * 1e3 / len(chosen)
    print(
        f"  a query: {own:.1f} ms, against python-pathfinding's {theirs:.1f}: "
        f"{theirs / own:.1f} times faster. The first, which builds the graph: {first:.2f} s"
    )


def rooms(side, room=16):
    """A plan of square rooms, each with a doorway two tiles wide to the next."""
    plan, random = np.full((side, side), "."), np.random.default_rng(0)
    plan[::room] = plan[:, ::room] = "#"
    for y, x in itertools.product(range(0, side, room), repeat=2):
        across, down = random.integers(1, room - 2, 2)
        plan[y, x + across : x + across + 2] = "." if y else "#"
        plan[y + down : y + down + 2, x] = "." if x else "#"
    return "\n".join(map("".join, plan))


def load(agents, scenario):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in agents.items():
            text = f"agent: {name}\nuses: [navigation]\n{text}"
            Path(folder, f"{name}.yaml").write_text(text, encoding="utf-8")
        return bt_ai.Simulation.loads(
            f"scenario: s\n{scenario}", name=f"{folder}/s.yaml", engine="crowd"
        )


def chase(count=10_000):
    agents = {
        "chaser": "body: {radius: 8}\ntree: {go_to: nearest(quarry)}",
        "quarry": "body: {radius: 8}\ntree: {patrol: [[2000, 2000], [6000, 6000]]}",
    }
    spawn = f"[{{agent: chaser.yaml, count: {count}}}, {{agent: quarry.yaml, at: [4300, 4300]}}]"
    return load(agents, f"map: {{tile: 32, plan: {json.dumps(rooms(256))}}}\nspawn: {spawn}")


def among_walls(walls, count=10_000):
    """Solid wanderers among loose walls, one to each 10,000 square units."""
    side, random = 100 * math.sqrt(walls), np.random.default_rng(0)
    starts = random.uniform(0, side, (walls, 2))
    listed = np.hstack([starts, starts + random.normal(0, 25, (walls, 2))]).round(1).tolist()
    world = f"world: {{size: [{side}, {side}], edges: bounce}}\nwalls: {listed}"
    return load({"a": "tree: wander"}, f"{world}\nspawn: [{{agent: a.yaml, count: {count}}}]")


def steps_in_turn(*contestants, rounds=10):
    """Each one's mean seconds a call. Means, since a crowd's steps differ in cost."""
    spent = np.zeros(len(contestants))
    for _ in range(rounds):
        spent += [cpu_seconds(each)[0] for each in contestants]
    return spent / rounds


def crowds():
    sim, stock = chase(), yardstick.stock_py_trees(500)
    first, _ = cpu_seconds(sim.step, 1)
    sim.step(120)
    gc.collect()
    step, tick = steps_in_turn(lambda: sim.step(30), lambda: [stock() for _ in range(10)])
    step, tick = step / 30 / 10_000 * 1e6, tick / 10 / 500 * 1e6
    print(
        f"10,000 that go_to a moving target on 256 x 256: {step:.2f} us each, against the stock "
        f"yardstick's {tick:.1f}: 1/{tick / step:.1f}. The first step: {first:.2f} s"
    )
    few, many = among_walls(1_000), among_walls(10_000)
    for sim in (few, many):
        sim.step(30)
    small, large = steps_in_turn(lambda: few.step(10), lambda: many.step(10)) * 100
    print(
        f"10,000 wanderers: {small:.1f} ms a step among 1,000 walls, and {large:.1f} among "
        f"10,000: {large / small:.2f} times"
    )


if __name__ == "__main__":
    for pair in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        public_map(*pair)
    crowds()
