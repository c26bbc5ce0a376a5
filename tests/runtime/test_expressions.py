import math

import numpy as np
import pytest

import bt_ai


def value_of(expression, agent=None, leaves=()):
    text = f"""
agent: a
params: {{ten: 10, home: [3, 4], word: fox}}
blackboard: {{out: 0, nobody: none}}
tree:
  set:
    out: |-
      {expression}
"""
    brain = bt_ai.loads(text, leaves=leaves).brain(agent)
    brain.tick(0.5)
    return brain.blackboard["out"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2 * 3 ** 2", 19),
        ("-ten // 4 % 5", 2),
        ("7 / 2", 3.5),
        ("010 + 1e1", 20.0),
        ("1 < ten <= 10", True),
        ("not ten == 10 or ten != 10", False),
        ("nobody or ten", 10),
        ("nobody is none", True),
        ("'near' if ten < 20 else 'far'", "near"),
        ("word == “fox”", True),
        ("word in ['fox', 'hen']", True),
        ("home + (1, 1) * 2", (5, 6)),
        ("home == (3, 4)", True),
        ("home[-1] + len(home)", 6),
        ("home[2]", None),
        ("min(ten, 3) + max([1, 7]) + abs(-2) + clamp(ten, 0, 4)", 16),
        ("tick + time", 1.5),
        ("TRUE and True", True),
        ("1 / 0", math.inf),
        ("-1 // 0", -math.inf),
        ("9 ** 9 ** 9", math.inf),
        ("0 / 0 < 1 or 0 / 0 >= 1", False),
    ],
)
def test_an_expression_has_its_stated_value(expression, expected):
    value = value_of(expression)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize("expression", ["0 / 0", "1 % 0", "(-8) ** 0.5", "inf - inf"])
def test_what_has_no_value_is_nan(expression):
    assert math.isnan(value_of(expression))


@pytest.mark.parametrize(
    "expression",
    [
        "self._secret",
        "self.__class__",
        "self.gun._ammo",
        "word.upper()",
        "__import__('os')",
        "open('x')",
        "[x for x in home]",
        "lambda: 1",
        "f'{ten}'",
        "(ten := 3)",
        "home[0:1]",
        "word * 1000",
        "max(*home)",
        "b'x'",
        "1j",
    ],
)
def test_nothing_else_in_python_can_be_reached(expression):
    with pytest.raises(bt_ai.LoadError):
        value_of(expression)


def test_a_number_squared_every_tick_stays_small():
    brain = bt_ai.loads("agent: a\nblackboard: {n: 3}\ntree: {set: {n: n * n}}").brain()
    for _ in range(100):
        brain.tick(0.1)
    assert brain.blackboard["n"] == math.inf


def test_a_list_put_inside_itself_every_tick_is_stopped():
    brain = bt_ai.loads("agent: a\nblackboard: {x: 0}\ntree: {set: {x: [x, x]}}").brain()
    with pytest.raises(bt_ai.TickError, match="100,000 items"):
        for _ in range(100):
            brain.tick(0.1)


def test_a_remembered_vector_does_not_follow_its_owner():
    agent = {"position": np.array([1.0, 2.0])}
    kept = value_of("self.position", agent)
    agent["position"] += 5
    assert kept == (1, 2)


def test_each_call_of_random_draws_for_itself():
    first, second = value_of("(random(), random())")
    assert first != second
    assert 5 <= value_of("random(5, 6)") < 6
