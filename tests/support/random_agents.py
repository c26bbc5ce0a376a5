"""Seeded random agent files with messages, states, hooks and the options beside them."""

import json

from support import random_queries, random_trees
from support.random_trees import duration, number, test

MESSAGES = ["ping", "pong"]
SUBTREES = {
    "twice": {
        "children": ["step"],
        "blackboard": {"runs": 0, "trail": []},
        "tree": {
            "retry": "forever",
            "do": {
                "sequence": [
                    "step",
                    {"set": {"runs": "runs + 1", "trail": "append(trail, tick)"}},
                    {"check": "runs >= 2"},
                ]
            },
        },
    }
}


def send(random):
    options = [
        {"to": random.choice(["dot", "self", "friend", "nearest(dot)"])},
        {"within": random.choice([50, "reach + n % 3"])},
        {"value": random.choice(["self.id", "n % 4", "tick % 3"])},
        {"after": random.choice(["3 ticks", "200ms", "1..3 ticks"])},
    ]
    given = {"value": 1}
    for option in random.sample(options, random.randint(0, 3)):
        given |= option
    return {"send": {"message": random.choice(MESSAGES), **given}}


def instant(random, has_message=False):
    """A node that a hook can be."""
    choices = [
        send(random),
        {"emit": random.choice("pq")},
        {"set": {"n": "n * 3 % 17 + 1"}},
        {"add": {"shared.level": "x"}},
        {"add": {"to": "friend or nearest(dot)", "n": 1}},
        {"add": {"x": 0.25}},
        {"cooldown": "3 ticks", "do": {"emit": "p"}},
        {random.choice(["nudge", "dither", "wander"]): None},
        {"set": {"x": "holders(g, friend)"}},
    ]
    if has_message:
        choices += [{"set": {"friend": "message.sender", "n": "n + (message.value or 0)"}}] * 3
        choices += [{"set": {"spot": "message.position or spot"}}]
    return random.choice(choices)


def node(random, depth=2):
    if depth == 0 or random.random() < 0.15:
        made = random.choice([random_trees.leaf, instant, send])(random)
    else:
        made = _branch(random, depth)
    has_message = random.random() < 0.2
    if has_message:
        made |= {"on": random.choice(MESSAGES)}
        made |= random.choice([{}, {"restart": True}, {"keep": "2 ticks"}, {"keep": "300ms"}])
        made |= random.choice([{}, {"if": "message.value != 2"}, {"while": "message.value < 6"}])
    for guard in ("if", "while"):
        if random.random() < 0.1:
            made.setdefault(guard, test(random, 1))
    for hook in ("on_enter", "on_exit"):
        if random.random() < 0.25:
            made[hook] = instant(random, has_message)
    return made


def _transition(random, names):
    conditions = [
        {"if": test(random, 1)},
        {"on": random.choice(MESSAGES)},
        {"on": "ping", "if": "message.value > 1", "keep": "1 ticks"},
        {"after": duration(random)},
        {"result": random.choice(["success", "failure", "any"])},
    ]
    way = {"to": random.choice(names)}
    for condition in random.sample(conditions, random.choice([1, 1, 2])):
        way |= condition
    return way


def _branch(random, depth):
    def child():
        return node(random, depth - 1)

    def children():
        made = [child() for _ in range(random.randint(2, 3))]
        return made + [child() | {"disabled": True}] * (random.random() < 0.2)

    def states():
        names = list("abc")
        made = [child() | {"name": name} for name in names]
        for state in made:
            state["next"] = [_transition(random, names) for _ in range(random.randint(1, 2))]
        anywhere = [_transition(random, names) for _ in range(random.randint(0, 1))]
        return {"states": made, "any": anywhere, "resume": random.random() < 0.4}

    def cooldown():
        moment = random.choice(["success", "start", "end"])
        options = {"from": moment, "reset": random.random() < 0.4}
        return {"cooldown": duration(random), "do": child(), **options}

    def for_each():
        items = random.choice(["[n, 2, x]", "select(dot, within=60)", "[]", "[3]"])
        use = {"set": {"flag": "item == 2"}}
        return {"for_each": items, "as": "item", "do": {"sequence": [use, child()]}}

    forms = [
        *[lambda: {"selector": children()}] * 4,
        *[lambda: {"sequence": children(), "resume": random.random() < 0.2}] * 2,
        *[states] * 2,
        lambda: {"parallel": children(), "until": random.choice(["all", "one"])},
        lambda: {"random": children(), "no_repeat": True},
        lambda: {"utility": [each | {"score": number(random, 1)} for each in children()]},
        lambda: {"commit": child(), "unless": test(random, 0)},
        lambda: {"commit": child()},
        cooldown,
        for_each,
        lambda: {random.choice(["retry", "repeat"]): "n % 3", "do": child()},
        lambda: {"slot": "g", "max": 1, "per": random.choice(["friend", "n % 2"]), "do": child()},
        lambda: {random.choice(["timeout", "for"]): duration(random), "do": child()},
        lambda: {"twice": {"step": child()}},
    ]
    return random.choice(forms)()


def agent(random):
    """The parts of a file. Its root sends now and then, so that there is always mail."""
    return {
        "exit_first": random.random() < 0.5,
        "subtrees": SUBTREES,
        "handlers": [
            {"on": random.choice(MESSAGES), **instant(random, True)}
            for _ in range(random.randint(0, 2))
        ],
        "tree": {
            "selector": [
                {"if": "(tick + self.id) % 7 == 0", "force_failure": send(random)},
                {"while": "(tick + self.id) % 9 < 3", "sequence": [node(random)]},
                node(random, 3),
                node(random),
            ]
        },
    }


def text(parts):
    lines = (f"{key}: {json.dumps(value)}\n" for key, value in parts.items())
    return random_trees.HEAD + random_queries.REMEMBER + "\n" + "".join(lines)
