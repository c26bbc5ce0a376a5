"""A random agent, loaded on each engine."""

import json

from support import random_queries
from support.random_trees import SCENARIO, lucky, nudge
from support.worlds import simulate


def on_both_engines(folder, text, seed, dither, **item):
    """The reference and then the crowd. `item` has further keys for the agent's spawn item."""
    spawn = json.dumps([{"agent": "dot.yaml", **item}, {"kind": "lamp"}])
    leaves = [lucky, dither, nudge, *random_queries.LEAVES]
    return [
        simulate(folder, {"dot": text}, SCENARIO, engine=e, spawn=spawn, seed=seed, leaves=leaves)
        for e in ("py_trees", "crowd")
    ]
