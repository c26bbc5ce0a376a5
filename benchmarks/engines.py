"""Both engines against their peers, in one process. Needs the extras `bench` and `fast`.

python benchmarks/engines.py [PLOT.png]
"""

import math
import multiprocessing
import os
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import numpy as np
import yardstick
from rich.console import Console
from rich.table import Table

import bt_ai
from bt_ai.simulation.simulation import run_of

NEIGHBOURS, VIEW_RADIUS = 10, 50
SIZES = (1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)


def compare(*contestants, rounds=25, burst=3):
    """Each one's median microseconds an agent. They take turns, so noise falls on all alike."""
    times = [[] for _ in contestants]
    for _ in range(rounds):
        for one_round, taken in zip(contestants, times, strict=True):
            one_round()  # warms the caches that the others have emptied
            taken += [one_round() for _ in range(burst)]
    return [statistics.median(taken) * 1e6 for taken in times]


def stepping(step, count):
    def one_round():
        started = time.perf_counter()
        step()
        return (time.perf_counter() - started) / count

    return one_round


def side_for(count):
    return math.sqrt(count * math.pi * VIEW_RADIUS**2 / NEIGHBOURS)


def flock(count, fast, bare=False):
    """Mesa's model has no obstacles and no predator, and a `bare` flock has none either."""
    settings = {"boid.count": count, "world.size": [side_for(count)] * 2}
    settings |= {"obstacle.count": 0, "predator.count": 0} if bare else {}
    with mock.patch.dict(os.environ, BT_AI_KERNELS="" if fast else "numpy"):
        return bt_ai.Simulation.load("boids", engine="crowd", set=settings)


def mesa_flock(count):
    from mesa.examples.basic.boid_flockers.model import BoidFlockers

    side = side_for(count)
    model = BoidFlockers(count, side, side, speed=1.5, vision=VIEW_RADIUS, separation=10, seed=0)
    return stepping(model.step, count)


def hive(count, engine):
    """In the bundled cave at its own size, after two seconds in which all have found a surface."""
    settings = {"alien.count": count, "alien.sleep_beyond": math.inf}
    settings["marine.max_health"] = 1e9  # with the marines dead, the aliens would only lurk
    settings["queen.max_health"] = 1e9  # and with her dead, the game would be over
    sim = bt_ai.Simulation.load("hive", engine=engine, set=settings)
    sim.step(120)
    return stepping(sim.step, count)


def resident_megabytes(count, fast):
    """The peak after 30 steps, and after 300. It runs in a process of its own."""
    sim, peaks = flock(count, fast), []
    for ticks in (30, 270):
        sim.step(ticks)
        with open("/proc/self/status", encoding="ascii") as status:  # noqa: PTH123
            peaks += [int(line.split()[1]) / 1024 for line in status if line.startswith("VmHWM")]
    return peaks


def pile_up(count):
    sim = flock(count, fast=False)
    world = run_of(sim).world
    world.position[world.rows("boid")] = world.size / 2
    return max(stepping(sim.step, 1)() for _ in range(30))


def ratios():
    def faster(name, theirs, ours, target):
        return name, f"{theirs:.3g}", f"{ours:.3g}", f"{theirs / ours:.3g} times faster", target

    stock = yardstick.stock_py_trees(500)
    peer, ours, cpp = compare(stock, yardstick.brains(500), yardstick.behaviortree_cpp(500))
    yield faster("yardstick, py_trees engine / stock py_trees", peer, ours, "2.5")
    yield faster("yardstick, BehaviorTree.CPP with Python leaves / stock", peer, cpp, "")
    crowd = yardstick.whole_steps(10_000, "crowd")
    yield faster("yardstick, 10,000, crowd engine / stock", *compare(stock, crowd), "150; aim 400")
    yield faster("hive, 500, py_trees engine / stock", *compare(stock, hive(500, "py_trees")), "1")
    yield faster("hive, 10,000, crowd engine / stock", *compare(stock, hive(10_000, "crowd")), "25")
    flocks = [stepping(flock(3_000, fast).step, 3_000) for fast in (False, True)]
    flocks.append(stepping(flock(3_000, fast=True, bare=True).step, 3_000))
    mesa, plain, quick, bare = compare(mesa_flock(3_000), *flocks, rounds=5)
    yield faster("boids, 3,000 / Mesa", mesa, plain, "50")
    yield faster("boids, 3,000, with fast / Mesa", mesa, quick, "150")
    yield faster("the same, with no obstacles or predator", mesa, bare, "")
    for fast, label in ((False, ""), (True, ", with fast")):
        sizes = [stepping(flock(count, fast).step, count) for count in (10_000, 100_000)]
        small, large = compare(*sizes, rounds=5)
        cost = f"{large / small:.2f} times the cost"
        yield f"boids, 100,000 / 10,000{label}", f"{small:.3g}", f"{large:.3g}", cost, "1.5"
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            early, late = pool.submit(resident_megabytes, 100_000, fast).result()
        peaks = f"{early:.0f} MB, then {late:.0f} MB"
        yield f"peak memory, 100,000 boids{label}: 30, 300 steps", "", "", peaks, "500, flat"
    yield "10,000 boids on one spot: slowest step", "", "", f"{pile_up(10_000):.2f} s", "bounded"


def plot(path):
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot

    lines = {
        "stock py_trees, tick only": (yardstick.stock_py_trees, 3_000),
        "a Brain, tick only": (yardstick.brains, 3_000),
        "Simulation, py_trees engine": (lambda n: yardstick.whole_steps(n, "py_trees"), 3_000),
        "Simulation, crowd engine": (lambda n: yardstick.whole_steps(n, "crowd"), np.inf),
    }
    figure, axes = pyplot.subplots(figsize=(7, 4.2), layout="constrained")
    for label, (build, largest) in lines.items():
        sizes = [size for size in SIZES if size <= largest]
        axes.loglog(sizes, [compare(build(size), rounds=5)[0] for size in sizes], "o-", label=label)
    axes.set(xlabel="agents", ylabel="µs for each agent and tick", title="The yardstick tree")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    table = Table("measured / against", "theirs, µs", "ours, µs", "result", "target", box=None)
    for row in ratios():
        table.add_row(*row)
    Console(width=140).print(table)
    plot(sys.argv[1] if len(sys.argv) > 1 else "engines.png")
