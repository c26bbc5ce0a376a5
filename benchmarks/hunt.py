"""What watching for misbehaviour adds to a run. The aim is under 30%.

python benchmarks/hunt.py [TICKS]

A plain run and a watched one of the same seed take turns, five ticks at a time.
"""

import sys
import time

import bt_ai
from bt_ai.hunt.entered import Entered
from bt_ai.hunt.invariants import read_invariants
from bt_ai.hunt.watching import WatchedRun
from bt_ai.language import catalogue
from bt_ai.simulation.simulation import run_of

TURN = 5
WARMING_UP = 150
"""Ticks that are not timed: they import, and come before the first window is judged."""


def added(name, engine, ticks, settings=None, never=()):
    plain, other = (bt_ai.Simulation.load(name, engine=engine, set=settings) for _ in range(2))
    watched = WatchedRun(other, read_invariants(run_of(other).spec, never))
    Entered(watched.run)
    spent = [0.0, 0.0]
    for turn in range(ticks // TURN):
        for side in (0, 1) if turn % 2 else (1, 0):
            started = time.process_time()
            watched.play_to(TURN * (turn + 1)) if side else plain.step(TURN)
            spent[side] += (time.process_time() - started) * (turn * TURN >= WARMING_UP)
    if plain.digest() != other.digest():
        raise SystemExit(f"Watching changed the run of {name}.")
    return spent[1] / spent[0] - 1


def main(ticks="600"):
    for name in catalogue.scenarios():
        shares = (added(name, engine, int(ticks)) for engine in ("py_trees", "crowd"))
        print("{:28} py_trees {:4.0%}   crowd {:4.0%}".format(name, *shares), flush=True)
    crowd = {"boid.count": 5000, "world.size": [6000, 6000]}
    print(f"{'5,000 boids':28} crowd {added('boids', 'crowd', int(ticks), crowd):4.0%}")
    never = ["boid: distance(nearest(boid)) < 0"]
    shares = (added("boids", engine, int(ticks), None, never) for engine in ("py_trees", "crowd"))
    print("{:28} py_trees {:4.0%}   crowd {:4.0%}".format("boids, with a --never", *shares))


if __name__ == "__main__":
    main(*sys.argv[1:])
