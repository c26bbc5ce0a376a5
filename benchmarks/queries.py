"""A `best` over about ten neighbours, and messages, against a tick of the stock yardstick tree.

python benchmarks/queries.py
"""

import tempfile
import time
from pathlib import Path
from unittest import mock

import yardstick
from engines import VIEW_RADIUS, compare, side_for, stepping
from rich.console import Console
from rich.table import Table

import bt_ai

MEDIC = f"""
agent: medic
uses: [steering]
blackboard: {{hp: 100, calls: 0}}
handlers:
  - {{on: help, set: {{calls: calls + 1}}}}
remember:
  hp: random(100)
  patient: best(medic, within={VIEW_RADIUS}, where=it.hp < 80, lowest=it.hp)
tree:
  selector:
    - if: (tick + self.id) % 100 == 0
      send: {{message: help, to: medic, within: {VIEW_RADIUS}, value: hp}}
    - {{on: help, restart: true, for: 0.1s, do: {{seek: message.position}}}}
    - {{while: patient.hp < 20, seek: patient}}
    - wander
"""


def medics(count, engine):
    """Whole steps, with movement. They start at ten neighbours each, and 1% send on each tick."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "medic.yaml").write_text(MEDIC, encoding="utf-8")
        world = f"world: {{size: {[side_for(count)] * 2}}}"
        scenario = f"scenario: medics\n{world}\nspawn: [{{agent: medic.yaml, count: {count}}}]"
        sim = bt_ai.Simulation.loads(scenario, name=f"{folder}/s.yaml", engine=engine)
    return stepping(sim.step, count)


if __name__ == "__main__":
    table = Table("engine", "agents", "µs each", "stock, µs", "times faster", box=None)
    stock = yardstick.stock_py_trees(500)
    for engine, sizes, rounds in (("crowd", (10_000, 100_000), 5), ("py_trees", (500, 5_000), 2)):
        for size in sizes:
            # Processor time: other programs would interrupt the long rounds more than the short.
            with mock.patch("time.perf_counter", time.process_time):
                theirs, ours = compare(stock, medics(size, engine), rounds=rounds)
            table.add_row(
                engine, f"{size:,}", f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.3g}"
            )
    Console(width=140).print(table)
