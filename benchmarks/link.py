"""What `bt_ai.serve` adds to a tick, with nobody attached and with a debugger attached.

    python benchmarks/link.py

Each figure is the median, over alternating rounds, of this process's CPU time for some ticks
against that for the same trees with no link. That includes the link's own thread.
"""

import statistics
import subprocess
import sys
import time

import py_trees

import bt_ai

ROUNDS, SECONDS = 61, 0.04
TARGET = 1.05
TREE = """
agent: yardstick
blackboard: {level: 5}
tree:
  selector:
    - {while: level < 1, idle: }
    - {while: level < 2, idle: }
    - {while: level < 3, idle: }
    - {while: level < 6, idle: }
    - idle
"""
DEBUGGER = """
import sys, time
from bt_ai.link.attaching import attach
session = attach(int(sys.argv[1]))
while not session.status.stop:
    session.update()
    time.sleep(0.005)
"""


def brains(count):
    tree = bt_ai.loads(TREE)
    made = [tree.brain() for _ in range(count)]
    return made, lambda: [brain.tick() for brain in made]


def handwritten():
    leaves = py_trees.behaviours
    branches = [
        py_trees.composites.Sequence("branch", False, [test("test"), leaves.Running("act")])
        for test in (*[leaves.Failure] * 3, *[leaves.Success] * 2)
    ]
    tree = py_trees.trees.BehaviourTree(py_trees.composites.Selector("root", False, branches))
    return tree, tree.tick


def simulation():
    made = bt_ai.Simulation.load("boids")
    return made, made.step


def cost(tick, count):
    started = time.process_time()
    for _ in range(count):
        tick()
    return (time.process_time() - started) / count


def settled_cost(tick, count):
    """Starting or stopping the link's thread, and the caches that it empties, are no part of it."""
    time.sleep(0.01)
    tick()
    return cost(tick, count)


def measure(served, tick):
    count = max(1, round(SECONDS / cost(tick, 20)))
    bare, idle = [], []
    for _ in range(ROUNDS):
        bare.append(settled_cost(tick, count))
        with bt_ai.serve(served):
            idle.append(settled_cost(tick, count))
    with bt_ai.serve(served) as link:
        debugger = subprocess.Popen([sys.executable, "-c", DEBUGGER, str(link.port)])
        while not link.attached and debugger.poll() is None:
            time.sleep(0.01)
        watched = statistics.median(paced(tick) for _ in range(5))
    if debugger.wait():
        raise SystemExit("the debugger failed")
    unwatched = statistics.median(paced(tick) for _ in range(5))
    ratio = statistics.median(a / b for a, b in zip(idle, bare, strict=True))
    return statistics.median(bare), ratio, watched - unwatched


def paced(tick):
    """At 60 ticks a second, as a game runs, so that every tick is sent."""
    return cost(lambda: (tick(), time.sleep(1 / 60)), 20)


def main():
    cases = {
        "1 brain": lambda: brains(1),
        "50 brains": lambda: brains(50),
        "hand-written tree, 16 nodes": handwritten,
        "Simulation of boids": simulation,
    }
    print("| Served | Tick | Nobody attached | Attached, at 60 Hz |\n|---|---|---|---|")
    worst = 0
    for name, make in cases.items():
        bare, ratio, added = measure(*make())
        worst = max(worst, ratio)
        print(f"| {name} | {bare * 1e6:.0f} µs | {ratio:.3f} times | +{added * 1e3:.1f} ms |")
    print(f"Target with nobody attached: under {TARGET} times. Worst: {worst:.3f}.")
    return int(worst >= TARGET)


if __name__ == "__main__":
    sys.exit(main())
