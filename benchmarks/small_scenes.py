"""What a step of a small scene costs, against release 0.1 and against stock py_trees.

python benchmarks/small_scenes.py PYTHON [NAME ...]

PYTHON has bt-ai 0.1 installed. Each side is a process of its own, and they take turns at the same
stretches of the same runs, on 0.1's own YAML. Times are medians of processor time, and a ratio
is the median of the turns' own ratios. All of it takes about two minutes.
"""

import contextlib
import functools
import itertools
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import py_trees
import yardstick

import bt_ai

RELEASED_FILES = Path(__file__).parents[1] / "tests/promises/release-0.1.0.zip"
TURNS = 24
STEPS = {"ripoff": 40, "berzerk": 40, "fish": 8, "hive": 3, "ants": 6, "boids": 4, "tailgunner": 40}
"""In one turn."""
NEWER = ("heist", "squad", "boss")
PYTHON_LEAVES = """
agent: unit
blackboard: {hunger: 0, bag: []}
tree:
  selector:
    - {sequence: [hungry, eat], memory: false}
    - work
"""


@bt_ai.action
def act(agent):
    return py_trees.common.Status.RUNNING


@bt_ai.condition
def hungry(agent):
    return agent.blackboard["hunger"] > 3 + agent.id % 5


@bt_ai.action
def eat(agent):
    agent.blackboard["hunger"] = 0


@bt_ai.action
def work(agent):
    while True:
        agent.blackboard["hunger"] += 1 if agent.position.x >= 0 else 2
        yield


def steps(load, count):
    """A turn of `count` steps, which starts the next seed whenever a game is over."""
    runs = map(load, itertools.count(1))
    sim = next(runs)

    def turn():
        nonlocal sim
        seconds = 0
        for _ in range(count):
            sim = next(runs) if sim.over else sim
            seconds += timed(sim.step)
        return seconds / count

    return turn


def timed(action):
    started = time.process_time()
    action()
    return time.process_time() - started


def python_leaves(folder, engine):
    Path(folder, "unit.yaml").write_text(PYTHON_LEAVES, encoding="utf-8")
    text, leaves = "scenario: s\nspawn: [{agent: unit.yaml, count: 150}]", [hungry, eat, work]
    load = functools.partial(bt_ai.Simulation.loads, text, name=f"{folder}/s.yaml", leaves=leaves)
    return steps(lambda seed: load(seed=seed, engine=engine), 6)


def making_brains():
    tree = bt_ai.loads(yardstick.TREE, leaves=[act])
    return lambda: timed(lambda: [tree.brain({}) for _ in range(100)]) / 100


def ticking_brains():
    tree, agents = (
        bt_ai.loads(yardstick.TREE, leaves=[act]),
        [yardstick.Agent() for _ in range(400)],
    )
    return yardstick._timed_ticks(agents, [tree.brain(agent).tick for agent in agents])


def checking(path, folder):
    """The whole command, with its bytecode cached as pip leaves an installed package."""
    cached = {"PYTHONPYCACHEPREFIX": f"{folder}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
    words = [Path(sys.executable).with_name("bt-ai"), "check", path]

    def turn():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(words, check=True, env=os.environ | cached, stdout=subprocess.DEVNULL)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return turn


def cases(folder):
    """By name, what makes the function that takes one turn and returns its seconds."""

    def game(name, count, **options):
        path = next(Path(folder).glob(f"games/*/{name}.scenario.yaml"), name)
        return steps(lambda seed: bt_ai.Simulation.load(path, seed=seed, **options), count)

    ripoff = Path(folder, "games/ripoff/ripoff.scenario.yaml")
    return {
        **{name: functools.partial(game, name, count) for name, count in STEPS.items()},
        **{name: functools.partial(game, name, 20) for name in NEWER},
        "ripoff-crowd": lambda: game("ripoff", 20, engine="crowd"),
        "fish-crowd": lambda: game("fish", 8, engine="crowd"),
        "python-leaves": lambda: python_leaves(folder, "py_trees"),
        "python-leaves-crowd": lambda: python_leaves(folder, "crowd"),
        "yardstick-brain": ticking_brains,
        "yardstick-crowd": lambda: yardstick.whole_steps(10_000, "crowd"),
        "yardstick-crowd-py": lambda: yardstick.whole_steps(10_000, "crowd", in_python=True),
        "stock": lambda: yardstick.stock_py_trees(100),
        "loading": lambda: lambda: timed(lambda: bt_ai.Simulation.load(ripoff)),
        "check": lambda: checking(ripoff, folder),
        "making-brains": making_brains,
    }


def serve(folder):
    """One side: takes a turn at each case that is named on its input."""
    makers, turns = cases(folder), {}
    for name in map(str.strip, sys.stdin):
        if name not in turns:
            turns[name] = makers[name]()
        print(turns[name](), flush=True)


def side(python, folder):
    words = [python, str(Path(__file__).resolve()), "--serve", folder]
    return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def take_turn(process, name):
    print(name, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main(released_python, *names):
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as sides:
        zipfile.ZipFile(RELEASED_FILES).extractall(folder)
        # Stock py_trees is a third process, or its objects would slow one side's garbage collector.
        pythons = (released_python, sys.executable, sys.executable)
        released, present, third = (sides.enter_context(side(each, folder)) for each in pythons)
        print(f"{'':20}{'0.1, µs':>10}{'now, µs':>10}{'faster by':>11}{'stock ticks':>13}")
        for name in names or [name for name in cases(folder) if name != "stock"]:
            takers = [(present, name), (third, "stock")]
            takers += [] if name in NEWER else [(released, name)]
            turns = [[take_turn(*each) for each in takers] for _ in range(TURNS + 1)][1:]
            now, _, *then = (statistics.median(each) * 1e6 for each in zip(*turns, strict=True))
            ticks = statistics.median(turn[0] / turn[1] for turn in turns)
            gain = f"{statistics.median(turn[2] / turn[0] for turn in turns):.2f}" if then else ""
            was = f"{then[0]:.2f}" if then else ""
            print(f"{name:20}{was:>10}{now:10.2f}{gain:>11}{ticks:13.4g}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    serve(sys.argv[2]) if sys.argv[1] == "--serve" else main(*sys.argv[1:])
