"""What history costs: recording, scrubbing, running on from the past, and memory.

    python benchmarks/history.py [--quick] [PART...]

Times are this process's CPU time, and each is compared with a plain step in the same run.
"""

from __future__ import annotations

import argparse
import gc
import random
import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bt_ai import Simulation
from bt_ai.capture.buffer import recording_to
from bt_ai.session.commands import RunOn, Seek, Select, Step
from bt_ai.session.live import LiveSession
from bt_ai.simulation.simulation import run_of

FRAME = 1 / 60
BLOCK = 60


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def boids(count: int) -> dict[str, Any]:
    """At the bundled scenario's density."""
    run = run_of(Simulation.load("boids"))
    scale = (count / len(run.world.members("boid"))) ** 0.5
    return {"boid.count": count, "world.size": (run.world.size * scale).tolist()}


def do(session: LiveSession, *commands: Any) -> None:
    for command in commands:
        if refusal := session.send(command):
            raise SystemExit(refusal)
    session.run_until_idle()


def recording(quick: bool) -> None:
    """Two equal runs take turns, so that both meet the same noise."""
    print("Recording adds to a step (target: under 25%)")
    cases = [
        ("ripoff", "py_trees", {}, 3000),
        ("berzerk", "py_trees", {}, 1200),
        ("boids", "py_trees", boids(300), 300),
        ("boids", "crowd", boids(300), 600),
        ("boids", "crowd", boids(10_000), 120),
    ]
    for name, engine, settings, ticks in cases:
        plain, buffered = (Simulation.load(name, engine=engine, set=settings) for _ in range(2))
        for each in (plain, buffered):
            each.step(3)  # numba's kernels load on first use
        with tempfile.TemporaryDirectory() as folder:
            path, costs = Path(folder) / "run.btr", [0.0, 0.0]
            with recording_to(run_of(buffered), path):
                for _ in range(ticks // BLOCK // (2 if quick else 1)):
                    costs[0] += seconds(plain.step, BLOCK)
                    costs[1] += seconds(buffered.step, BLOCK)
            size = path.stat().st_size / (buffered.tick - 3)
        label = f"{name}, {len(plain.entities()):,} entities, {engine}"
        step = costs[0] / (plain.tick - 3)
        print(
            f"  {label:36} {costs[1] / costs[0] - 1:6.1%} of {step * 1e3:6.2f} ms, "
            f"{size / 1e3:6.1f} kB a tick"
        )


def endless_ripoff() -> Simulation:
    """Only the slowest tanks come, and there is more to steal, so that the game lasts."""
    easy = {"rules.waves": ["plodder"], "rules.round_speedup": 0, "canister.count": 40}
    return Simulation.load("ripoff", set=easy)


def scrubbing(quick: bool) -> None:
    ticks, chance = 3_600 if quick else 36_000, random.Random(0)
    session = LiveSession(endless_ripoff(), watch_files=False)
    do(session, Step(ticks))
    last = session.status.last
    waves = session.frame.metrics["wave"]
    print(
        f"Rip-Off, {last:,} ticks, {waves} waves: history of {session.status.memory / 1e6:.1f} MB"
    )

    def scrub(tick: int) -> None:
        do(session, Seek(tick))
        agent = int(session.frame.agents()[-1])
        session.why(agent)
        session.focus(agent)

    costs = [seconds(scrub, chance.randrange(last)) / FRAME for _ in range(200)]
    print(
        f"  a scrub, with why and trail: median {statistics.median(costs):.2f} frames, "
        f"worst {max(costs):.2f} (target: a few)"
    )
    costs, plain = [], endless_ripoff()
    for tick in sorted((chance.randrange(300, last) for _ in range(12)), reverse=True):
        do(session, Seek(tick))
        running_on = seconds(do, session, RunOn())
        costs.append(running_on / (seconds(plain.step, 100) / 100))
    print(
        f"  running on: median {statistics.median(costs):.0f} ticks of simulation, "
        f"worst {max(costs):.0f} (target: at most 300)"
    )


def memory(quick: bool) -> None:
    budget, count = 20_000_000, 2_000
    simulation = Simulation.load("boids", engine="crowd", set=boids(count))
    simulation.step(5)
    gc.collect()
    tracemalloc.start()
    session, held = LiveSession(simulation, watch_files=False, memory=budget), []
    for _ in range(4 if quick else 10):
        do(session, Step(150))
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    print(f"Memory, {count:,} boids, budget {budget / 1e6:.0f} MB, every 150 ticks by tracemalloc")
    print("  " + " ".join(f"{size / 1e6:.1f}" for size in held))


def crowd(quick: bool) -> None:
    count = 20_000 if quick else 100_000
    simulation = Simulation.load("boids", engine="crowd", set=boids(count))
    simulation.step(3)
    session = LiveSession(simulation, watch_files=False)
    step = seconds(do, session, Step(90)) / 90
    print(f"{count:,} boids: a step in a session takes {step * 1e3:.0f} ms")
    print(f"  history: {session.status.memory / 90 / 1e6:.2f} MB a tick")
    print(f"  a scrub: {seconds(do, session, Seek(70)) / FRAME:.2f} frames")

    def ask() -> None:
        do(session, Select(count // 2))
        session.why(count // 2)
        session.run_until_idle()

    print(f"  why, for one that was not watched: {seconds(ask) / step:.0f} ticks of simulation")


PARTS = {part.__name__: part for part in (recording, scrubbing, memory, crowd)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--quick", action="store_true", help="shorter runs")
    given = parser.parse_args()
    for part in given.parts or PARTS:
        PARTS[part](given.quick)
