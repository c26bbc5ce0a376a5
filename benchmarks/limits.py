"""Loading time against size, refusals under a memory cap, and memory over a long run. For Linux.

python benchmarks/limits.py [TICKS]
"""

import gc
import resource
import sys
import time
from pathlib import Path

import bt_ai
from bt_ai.simulation.simulation import run_of

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from language.test_limits import BOMBS


def seconds(work):
    gc.collect()  # what earlier work left is not this work's cost
    started = time.process_time()
    work()
    return time.process_time() - started


def megabytes():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[1])
    return pages * resource.getpagesize() / 2**20


def loading(nodes):
    steps = "[{wait: 1s}, {set: {hp: hp + 1}}, idle]"
    branches = "".join(f"    - {{while: hp < {n}, sequence: {steps}}}\n" for n in range(nodes // 4))
    text = f"agent: a\nblackboard: {{hp: 0}}\ntree:\n  selector:\n{branches}"
    return min(seconds(lambda: bt_ai.loads(text).brain()) for _ in range(5))


def refuse(text):
    try:
        bt_ai.loads(f"agent: a\n{text}")
    except bt_ai.LoadError:
        return
    raise SystemExit("a file past a limit was loaded")


def endless_game():
    """A canister is put back for each that is stolen, and tanks get no faster."""
    sim = bt_ai.Simulation.load("ripoff", set={"rules.round_speedup": 0})

    def play(ticks):
        for _ in range(ticks // 100):
            sim.step(100)
            for _ in range(8 - sim.metrics["canisters"]):
                sim.spawn("canister")

    return sim, play


def main(ticks=2_000_000):
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    # Memory comes first: the heap that the large files leave behind would hide any growth.
    sim, play = endless_game()
    sizes = []
    for _ in range(5):
        for _ in range(200):
            sim.reload()
            sim.step()
        sizes.append(f"{megabytes():.1f}")
    print(f"MB after each 200 reloads: {', '.join(sizes)}")
    for _ in range(10):
        play(int(ticks) // 10)
        events = sum(len(batch.ids) for batch in run_of(sim).world.log.batches)
        print(f"{megabytes():.1f} MB at tick {sim.tick:,}, with {events:,} events kept")
    for nodes in (1_000, 10_000, 30_000):
        print(f"{nodes:,} nodes load in {loading(nodes):.2f} s")
    slowest = max(seconds(lambda text=text: refuse(text)) for text in BOMBS.values())
    print(f"The slowest refusal under a 2 GB cap takes {slowest:.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
