"""Seeded random trees and expressions over the whole language."""

import json

import bt_ai
from support import random_queries

KEYS = {"n": 0, "x": 0.5, "flag": False, "spot": [10, 20], "friend": None, "mode": "a"}
KEYS |= {"bag": [], "hoarded": [], "among": "dot", "last": 0, "rival": None, "wary": False}
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
PARAMS = {"limit": 3, "reach": 60, "prey": "dot"}
HEAD = f"uses: [steering]\nparams: {json.dumps(PARAMS)}\nblackboard: {json.dumps(KEYS)}\n"
SCENARIO = "world: {size: [200, 150]}\nshared: {level: 1}\n" + random_queries.LANDMARKS


@bt_ai.condition
def lucky(agent, odds: float):
    return agent.random() < odds


@bt_ai.action
def nudge(agent):
    agent.blackboard["n"] += 1
    agent.emit("nudged", by=agent.blackboard["n"])
    return agent.order("arrive", (100, 75), within=50)


def number(random, depth=2):
    if random.random() < 0.2:
        return random_queries.number(random, lambda: number(random, 0) if depth else "n")
    if depth == 0 or random.random() < 0.35:
        return random.choice(
            [
                "n",
                "x",
                "limit",
                "tick",
                "self.id",
                "random()",
                "0",
                "2",
                "1.5",
                "-1",
                "distance(friend)",
                "distance(spot)",
                "count(dot, reach)",
                "count(dot, 20 + n % 3 * 20)",
                "self.speed",
                "shared.level",
                "self.position[0]",
                "random(1, 4)",
            ]
        )
    a, b = number(random, depth - 1), number(random, depth - 1)
    return random.choice(
        [
            f"({a} {random.choice(['+', '-', '*', '/', '//', '%', '**'])} {b})",
            f"min({a}, {b})",
            f"max({a}, {b})",
            f"abs({a})",
            f"clamp({a}, 0, {b})",
            f"(-{a})",
            f"({a} ** 2)",
            f"({a} if {test(random, depth - 1)} else {b})",
            f"({a} or {b})",
            f"[{a}, {b}][self.id % 2]",
        ]
    )


def test(random, depth=2):
    if random.random() < 0.15:
        return random_queries.test(random)
    if depth == 0 or random.random() < 0.5:
        return random.choice(
            [
                "flag",
                "friend",
                "friend == none",
                "mode == 'a'",
                "random() < 0.5",
                "random() < 0.8",
                "(tick + self.id) % 5 < 3",
                "friend != nearest(dot)",
                "n % 4 in [1, 2]",
                "lucky(0.6)",
                f"{number(random, depth)} {random.choice(COMPARISONS)} {number(random, 0)}",
            ]
        )
    a, b = test(random, depth - 1), test(random, depth - 1)
    return random.choice([f"({a} and {b})", f"({a} or {b})", f"(not {a})"])


def duration(random):
    return random.choice(["2 ticks", "0 ticks", "300ms", "1..4 ticks", "0.1s..0.5s", "n % 3 / 10"])


def leaf(random):
    writes = [
        {"n": "n + 1"},
        {"x": number(random)},
        {"flag": test(random, 1), "n": "n + 2"},
        {"spot": "self.position + (random(50), 5) * 2"},
        {"friend": "nearest(dot) if flag else none"},
        {"mode": "'b' if mode == 'a' else 'a'"},
        {"shared.level": "self.id + n"},
        {"spot": "position_of(friend) or spot"},
        *(random_queries.write(random) for _ in range(4)),
    ]
    return random.choice(
        [
            {"check": test(random)},
            {"check": test(random)},
            {"set": random.choice(writes)},
            {"set": random.choice(writes)},
            {"wait": duration(random)},
            {"wait": duration(random)},
            {random.choice(["succeed", "fail", "idle"]): None},
            {"emit": random.choice("pq")},
            {random.choice(["seek", "flee", "pursue", "evade", "face"]): "friend or nearest(dot)"},
            {"arrive": {"target": "spot", "within": "reach + n % 2"}},
            {"seek": "friend"},
            {random.choice(["wander", "stop", "dither", "nudge", "hoard", "peek"]): None},
            {"follow_path": {"path": [[20, 20], [90, 60]], "within": 70}},
        ]
    )


def node(random, depth=4):
    made = leaf(random) if depth == 0 or random.random() < 0.15 else _branch(random, depth)
    for guard in ("if", "while"):
        if random.random() < 0.12:
            made[guard] = test(random, 1)
    return made


def _branch(random, depth):
    kind = random.choice(
        ["selector", "sequence"] * 4
        + ["parallel", "random", "utility", "commit"] * 2
        + [
            "invert",
            "force_success",
            "force_failure",
            "once",
            "retry",
            "repeat",
            "timeout",
            "for",
            "cooldown",
            "slot",
        ]
    )
    if kind not in ("selector", "sequence", "parallel", "random", "utility"):
        child = node(random, depth - 1)
        if kind in ("retry", "repeat"):
            return {kind: random.choice([1, 2, "limit", "forever"]), "do": child}
        if kind == "slot":
            return {kind: random.choice("gh"), "max": random.choice([1, "limit"]), "do": child}
        is_timed = kind in ("timeout", "for", "cooldown")
        return {kind: duration(random), "do": child} if is_timed else {kind: child}
    children = [node(random, depth - 1) for _ in range(random.randint(1, 4))]
    for child in children:
        if kind == "utility":
            child["score"] = number(random, 1)
        elif kind == "random" and random.random() < 0.6:
            child["weight"] = random.choice([0, 3, number(random, 0).replace("-1", "2")])
    options = {
        "selector": [{}, {}, {"memory": True}],
        "sequence": [{}, {"memory": False}, {"resume": True}],
        "parallel": [{}, {"until": "one"}],
        "utility": [{}, {"inertia": 0.5}],
    }
    return {kind: children, **random.choice(options.get(kind, [{}]))}
