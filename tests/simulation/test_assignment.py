"""What is assigned to an entity is taken as meant, or refused."""

import math

import numpy as np
import pytest

import bt_ai

MISFITS = [
    ("position", 5, "must be a point"),
    ("position", (1, 2, 3), "must be a point"),
    ("position", "12", "must be a point"),
    ("velocity", (1, math.nan), "cannot be"),
    ("heading", (1, 0), "must be a number"),
    ("heading", math.inf, "cannot be"),
    ("radius", -1, "must be a number from 0"),
    ("max_speed", "9", "must be a number"),
    ("present", "false", "must be True or False"),
    ("keys", 1.5, "must be a whole number"),
    ("keys", 2**70, "must be a whole number"),
    ("owner", 3, "must be an entity or None"),
]


@pytest.fixture
def sim():
    return bt_ai.Simulation.load("ripoff")


@pytest.mark.parametrize(("name", "value", "words"), MISFITS)
def test_a_value_that_does_not_fit_is_refused_and_changes_nothing(sim, name, value, words):
    before = sim.digest()
    with pytest.raises(bt_ai.UsageError, match=f"'{name}' {words}"):
        setattr(sim.entities("player")[0], name, value)
    with pytest.raises(bt_ai.UsageError, match=f"'{name}' {words}"):
        sim.spawn("tank", **{name: value})
    assert sim.digest() == before


def test_numpys_values_and_an_entitys_own_can_be_assigned(sim):
    one, other = sim.entities("canister")[:2]
    one.position, one.radius, one.solid, one.owner = np.array([3, 4]), np.int64(2), np.True_, other
    other.position, other.owner = one.position * 2, None
    assert (one.radius, one.solid, one.owner) == (2, True, other)
    assert (other.position, other.owner) == ((6, 8), None)
