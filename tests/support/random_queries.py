"""For random trees: fields, queries, lists and functions, and leaves that read, mutate and draw."""

import bt_ai
from bt_ai.packs import Pack

LANDMARKS = "places: {well: [50, 60]}\npaths: {lane: [[10, 10], [100, 20], [150, 140]]}"
REMEMBER = """remember:
  last: n * 2
  rival: best(dot, within=reach, where=it.n <= n + 1, highest=it.last) or nearest(prey)
  wary: rival.n > 1 or distance(rival) < reach"""
pack = Pack("mates")


@pack.group(by="id")
def mates(world, id):
    return (world.id % 2 == id % 2) & (world["breed"] == 0)


@bt_ai.sense
def guess(agent, about):
    return agent.random() + (about is None)


@bt_ai.action
def hoard(agent):
    """Would leave another's id in its list, if two agents shared one."""
    agent.blackboard["hoarded"].append(agent.id)
    agent.blackboard["bag"].append(agent.random())
    del agent.blackboard["bag"][:-3]


@bt_ai.action
def peek(agent):
    """Adds a key, from another's blackboard."""
    other = agent.sense("nearest", "dot")
    agent.blackboard["peeked"] = other and (other.blackboard["n"], len(other.blackboard["bag"]))


LEAVES = [pack, guess, hoard, peek]


def options(random, conditions):
    where = " and ".join(random.sample(conditions, random.randint(0, 2)))
    within = random.choice(["", "", "reach", "30 + self.id * 9"])
    return (f", where={where}" if where else "") + (f", within={within}" if within else "")


def dots(random):
    """The arguments of a query among agents."""
    among = random.choice(["dot", "mates", "prey", "among", "[friend, rival]", "select(mates)"])
    conditions = ["it.n < 3", "x <= it.x", "it.flag", "it != friend", "it.friend.n >= n"]
    conditions += ["random() < 0.7", "lucky(0.7)", "it.mode == mode", "distance(it) > 40"]
    conditions += ["count(dot, where=it.n > n) < 3", "(it.branch == self.branch or flag)"]
    return among + options(random, conditions)


def best_dot(random):
    scores = ["it.n", "it.x - x", "random()", "guess(it)", "it.friend.n", "it.speed", "len(it.bag)"]
    score = random.choice(
        ["", f", lowest={random.choice(scores)}", f", highest={random.choice(scores)}"]
    )
    return f"best({dots(random)}{score})"


def best_place(random):
    among = random.choice(["ring(self, 30, 6)", "ring(rival, reach, 3 + self.id)", "paths.lane"])
    score = random.choice(["", ", lowest=it.x", ", highest=distance_between(it, places.well)"])
    return f"best({among}{options(random, ['it.y > 30', 'distance(it) < 90', 'flag'])}{score})"


def number(random, other):
    return random.choice(
        [
            f"count({dots(random)}{random.choice(['', ', up_to=2'])})",
            f"len(select({dots(random)}))",
            f"({best_dot(random)}.n or 0)",
            f"distance({best_place(random)})",
            "(best(bag, highest=it) or 0)",
            "(friend.x or friend.limit or dt)",
            f"{random.choice(['sqrt', 'sin', 'cos', 'floor', 'round', 'int'])}({other()})",
            f"atan2({other()}, {other()})",
            f"pick([1, n, {other()}])",
        ]
    )


def test(random):
    fields = [
        "friend.n > 1",
        "friend.n / 2 <= x",
        "friend.n == none",
        "rival.flag",
        "1 in rival.bag",
    ]
    return random.choice(
        [*fields, "wary", "rival", "last > 2", best_dot(random), best_place(random)]
    )


def write(random):
    return random.choice(
        [
            {"friend": best_dot(random)},
            {"spot": f"{best_place(random)} or places.well"},
            {"bag": "append(bag, n % 3) if len(bag) < 5 else without(bag, bag[0])"},
            {"bag": "rival.bag or []"},
            {"hoarded": []},
            {"among": "'mates' if flag else prey"},
        ]
    )
