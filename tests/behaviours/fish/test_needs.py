"""The pack's senses and game rules, in trees of the tests' own."""

import math

import pytest

from support.flocks import stage_for


def pond(bt, folder, tree="idle", **options):
    return stage_for(bt, folder, tree, pack="fish", **options)


def test_hunger_rises_steadily_from_full_to_empty(bt, tmp_path):
    stage = pond(bt, tmp_path)
    fish = stage.spawn("dot", appetite=8, stomach=8, digestion_time=1)
    levels = []
    for _ in range(4):
        levels.append(fish.sense("hunger"))
        stage.run("0.4s")
    assert levels == pytest.approx([0, 0.4, 0.8, 1])


@pytest.mark.parametrize(("stomach", "most"), [(4, 1), (1, 0.25), (0, 0)])
def test_libido_rises_with_time_and_is_held_down_by_hunger(bt, tmp_path, stomach, most):
    stage = pond(bt, tmp_path)
    fish = stage.spawn("dot", stomach=stomach, digestion_time=1e12, desire_time=1)
    stage.run("0.5s")
    assert fish.sense("libido") == pytest.approx(most / 2)
    stage.run("1s")
    assert fish.sense("libido") == pytest.approx(most)


@pytest.mark.parametrize(
    ("offsets", "fear"),
    [([], 0), ([200], 0.25), ([200, 100], 0.75), ([0], 1), ([60, 70], 1), ([301], 0), ([-60], 0)],
)
def test_fear_sums_the_predators_in_view_by_inverse_distance(bt, tmp_path, offsets, fear):
    stage = pond(bt, tmp_path)
    fish = stage.spawn("dot", (100, 100), 0)
    for offset in offsets:
        stage.spawn("rock", (100 + offset, 100))
    assert fish.sense("fear", "rock", 50, 300, 300) == pytest.approx(fear)


def test_of_two_who_bite_one_morsel_the_older_gets_it(bt, tmp_path):
    stage = pond(bt, tmp_path, "{eat: nearest(plankton)}", body="{digestion_time: 1000000}")
    fish = [stage.spawn("dot", (x, 100)) for x in (92, 101, 120)]
    stage.spawn("plankton", (100, 100), nourishment=2)
    stage.step()
    assert [round(each.stomach) for each in fish] == [2, 0, 0]
    stage.expect("metric(plankton_eaten) == 1 and count(plankton) == 0")


def test_a_stomach_holds_no_more_than_the_appetite(bt, tmp_path):
    stage = pond(bt, tmp_path, "{eat: nearest(plankton)}")
    fish = stage.spawn("dot", (100, 100))
    stage.spawn("plankton", (100, 100), nourishment=50)
    stage.step()
    assert fish.stomach == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize(("count", "most", "matings", "young"), [(3, 9, 1, 1), (4, 5, 2, 1)])
def test_nobody_mates_twice_in_a_tick_and_births_stop_at_the_limit(
    bt, tmp_path, count, most, matings, young
):
    stage = pond(bt, tmp_path, "{mate: nearest(dot)}", more=f"rules: {{most_of_a_kind: {most}}}")
    for x in (100, 102, 107, 109)[:count]:
        stage.spawn("dot", (x, 100))
    stage.step()
    assert (stage.metrics["mated"], stage.metrics["born"]) == (matings, young)
    assert len(stage.entities("dot")) == count + young


def test_plankton_grows_at_its_rate_up_to_its_limit(bt, tmp_path):
    stage = pond(bt, tmp_path, more="rules: {plankton_rate: 10, most_plankton: 8}")
    stage.run("0.5s")
    stage.expect("count(plankton) == 5")
    stage.run("1s")
    stage.expect("count(plankton) == 8")


def test_no_plankton_grows_where_it_cannot_be_reached(bt):
    settings = {"rules.plankton_rate": 60_000, "rules.most_plankton": 1000}
    stage = bt.stage("fish", empty=True, set=settings)
    stage.step()
    gaps = [
        math.dist(plankton.position, obstacle.position) - obstacle.radius
        for plankton in stage.entities("plankton")
        for obstacle in stage.entities("obstacle")
    ]
    assert 35 < min(gaps) < 45
