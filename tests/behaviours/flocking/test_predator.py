"""The rules of agents_yaml/flocking/predator.yaml."""

import pytest


def hunt(bt, boid_at, **params):
    """A predator that has rested for long enough in half a second, and a boid that cannot move."""
    settings = {f"predator.{name}": value for name, value in {"rest": 0.5, **params}.items()}
    stage = bt.stage("boids", empty=True, set=settings)
    predator = stage.spawn("predator", at=(420, 400), heading=0)
    stage.spawn("boid", at=boid_at, heading=0, speed=0, min_speed=0, max_speed=0)
    return stage, predator


def test_a_rested_predator_chases_strikes_once_and_soars_again(bt):
    stage, predator = hunt(bt, (560, 430))
    predator.always(branch="soar", during="0.4s")
    predator.eventually(branches=["pick a moment", "chase", "strike", "soar"], within="2s")
    predator.expect("distance(nearest(boid)) < 12")
    predator.always(branch="soar", during="0.4s")
    assert stage.metrics["strike"] == 1


def test_a_predator_gives_up_when_it_tires(bt):
    stage, predator = hunt(bt, (640, 400), stamina=0.5)
    predator.eventually(branch="chase", within="1s")
    assert predator.eventually(branch="soar", within="1s") == pytest.approx(0.5, abs=0.04)
    assert "strike" not in stage.metrics


def test_a_predator_with_no_boid_in_sight_soars_at_half_speed(bt):
    _, predator = hunt(bt, (900, 50))
    predator.always(branch="soar", during="1s")
    assert predator.speed == pytest.approx(67.5, abs=1)


def test_a_resting_predator_does_not_strike(bt):
    _, predator = hunt(bt, (430, 400))
    predator.always(branch="soar", during="0.3s")


def test_a_predator_goes_round_an_obstacle_even_in_a_chase(bt):
    stage, predator = hunt(bt, (340, 230))
    predator.position, predator.blackboard["tires_at"] = (110, 235), 10
    predator.always(branch="avoid obstacle", during="1s")
    predator.eventually(event="strike", within="6s")
    assert stage.metrics["obstacle_hit"] == 0


def test_a_predator_that_will_just_miss_an_obstacle_flies_on(bt):
    _, predator = hunt(bt, (900, 50))
    predator.position = (170, 230 - 82)
    predator.always(branch="soar", during="5 ticks")


def test_a_predator_about_to_hit_an_obstacle_does_not_stop_to_strike(bt):
    _, predator = hunt(bt, (155, 235))
    predator.position, predator.blackboard["tires_at"] = (150, 235), 10
    predator.always(branch="avoid obstacle", during="2 ticks")
