"""The trees in agents_yaml/fish. The world has an obstacle at (280, 250)."""

import pytest

from support.flocks import apart, off_course

OLD_SEA = "_0.1/fish/fish.scenario.yaml"
HERE = (520, 120)
HUNGRY, EAGER = {"stomach": 0}, {"desire": 1}
STILL = {"speed": 0, "min_speed": 0, "max_speed": 0, "turn_rate": 0}


@pytest.fixture
def sea(bt):
    return bt.stage("fish", empty=True, set={"rules.plankton_rate": 0})


def prey(sea, at=HERE, heading=0, **state):
    """Content unless told otherwise."""
    return sea.spawn("prey", at, heading, **{"stomach": 4, "desire": 0, **state})


def shark(sea, at, heading=0, **state):
    return sea.spawn("shark", at, heading, **{"stomach": 3, **state})


def frighten(sea, fish):
    """It and those beside it have seen a shark, which has gone."""
    x, y = fish.position
    passing = shark(sea, (x + 30, y + 150), **STILL)
    sea.step()
    sea.remove(passing)


def test_each_intention_outranks_those_below_it(sea):
    def intention_with(*things):
        for entity in sea.entities():
            if entity.kind != "obstacle" or entity.radius < 50:
                sea.remove(entity)
        stomach = 1.9 if "food" in things else 4
        fish = prey(sea, stomach=stomach, desire=int("partner" in things))
        makers = {
            "obstacle": lambda: sea.spawn("obstacle", (570, 120), radius=20),
            "near shark": lambda: shark(sea, (520, 170)),
            "far shark": lambda: shark(sea, (520, 280)),
            "food": lambda: sea.spawn("plankton", (540, 100)),
            "partner": lambda: prey(sea, (540, 80), **EAGER),
            "vent": lambda: sea.spawn("vent", (480, 120)),
        }
        for thing in things:
            makers[thing]()
        sea.step()
        return fish.branch

    things = ["obstacle", "near shark", "far shark", "food", "partner", "vent"]
    found = [intention_with(*things[start:]) for start in range(7)]
    assert found == ["avoid", "escape", "school", "eat", "mate", "leave", "wander"]


@pytest.mark.parametrize(("make", "start"), [(prey, 180), (shark, 130)])
def test_a_fish_swims_round_an_obstacle(sea, make, start):
    fish = make(sea, (start, 255))
    fish.always(branch="avoid", during="1s")
    fish.eventually(lambda: fish.position.x > 280, within="3s")
    fish.eventually(branch="wander", within="2s")
    assert sea.metrics["obstacle_hit"] == 0


@pytest.mark.parametrize(("make", "aside"), [(prey, 69), (shark, 82)])
def test_a_fish_that_will_just_miss_an_obstacle_swims_on(sea, make, aside):
    make(sea, (225, 250 - aside)).always(branch="wander", during="5 ticks")


@pytest.mark.parametrize(("heading", "branch"), [(-55, "escape"), (-65, "wander"), (235, "escape")])
def test_a_fish_sees_300_degrees(sea, heading, branch):
    fish = prey(sea, heading=heading)
    shark(sea, (520, 170))
    sea.step()
    fish.expect(branch=branch)


def test_an_escape_lasts_a_second_although_the_shark_is_then_behind(sea):
    fish = prey(sea)
    hunter = shark(sea, (500, 170), **STILL)
    fish.always(branch="escape", during="0.95s")
    assert apart(fish, hunter) > 120
    fish.eventually(branch="wander", within="0.2s")


def test_a_fish_without_the_schooling_habit_escapes_from_any_fright(bt):
    sea = bt.stage("fish", empty=True, set={"prey.schools": False})
    fish = prey(sea)
    shark(sea, (520, 320))
    sea.step()
    fish.expect(branch="escape")


@pytest.mark.parametrize(("scenario", "flees"), [("fish", True), (OLD_SEA, False)])
@pytest.mark.parametrize("heading", [0, 40])
def test_a_lone_frightened_fish_flees_from_a_distant_shark(bt, scenario, flees, heading):
    sea = bt.stage(scenario, empty=True, set={"rules.plankton_rate": 0})
    fish, hunter = prey(sea, heading=heading, speed=35), shark(sea, (700, 120), **STILL)
    fish.always(branch="school", during="1.5s")
    assert (apart(fish, hunter) > 180) == flees


def test_schooling_outlasts_the_fright_and_then_ends(sea):
    fish = prey(sea)
    fish.stub("avoid", "failure")
    frighten(sea, fish)
    fish.expect(event="alarm")
    assert fish.eventually(branch="wander", within="8s") == pytest.approx(7, abs=0.05)


def test_schooling_resumes_after_an_obstacle_with_no_new_fright(sea):
    fish = prey(sea, (130, 255))
    frighten(sea, fish)
    fish.eventually(branches=["school", "avoid", "school"], within="5s")
    assert sea.metrics["alarm"] == 1


def test_a_fish_catches_up_with_the_one_ahead_and_keeps_station(sea):
    last, first = prey(sea, (420, 80)), prey(sea, (500, 80))
    frighten(sea, last)
    last.expect(running="catch up")
    first.expect(running="lead")
    last.eventually(running="keep station", within="4s")
    sea.run("1s")
    assert 12 < apart(last, first) < 40
    assert first.speed > 50
    assert last.velocity == pytest.approx(first.velocity, abs=15)


def test_schoolmates_abreast_turn_the_same_way(sea):
    # Each has the other behind its beam, so neither has a schoolmate ahead to match.
    upper, lower = prey(sea, (500, 80), -30, speed=60), prey(sea, (500, 106), 30, speed=60)
    frighten(sea, upper)
    sea.step(25)
    assert abs(off_course(upper, lower.heading)) < 20


@pytest.mark.parametrize("is_schooling", [False, True])
def test_fish_keep_apart(sea, is_schooling):
    upper, lower = prey(sea, (500, 80)), prey(sea, (500, 84))
    if is_schooling:
        frighten(sea, upper)
    sea.eventually(lambda: apart(upper, lower) > 16, within="1.5s")


def test_a_hungry_fish_swims_to_food_and_eats_until_content(sea):
    fish = prey(sea, stomach=1.7)
    for offset in [(40, 20), (70, -10), (110, 0)]:
        sea.spawn("plankton", fish.position + offset)
    fish.eventually(branches=["eat", "wander"], within="4s")
    assert sea.metrics["plankton_eaten"] == 2


def test_a_hungry_fish_with_no_food_in_sight_forages(sea):
    fish = prey(sea, **HUNGRY)
    fish.always(running="forage", during="0.5s")
    assert fish.speed > 60


def test_the_stronger_of_hunger_and_libido_wins(sea):
    fish = prey(sea, stomach=2.3, **EAGER)
    prey(sea, (600, 120), **EAGER)
    sea.step()
    fish.expect("hunger > 0.4", branch="mate")


def test_two_eager_fish_court_and_have_one_young(sea):
    first, second = prey(sea, **EAGER), prey(sea, (620, 150), 180, **EAGER)
    first.eventually(event="mated", within="3s")
    sea.step()
    assert [first.branch, second.branch] == ["wander", "wander"]
    assert len(sea.entities("prey")) == 3


@pytest.mark.parametrize(("own", "other"), [(1, 0), (0, 1)])
def test_it_takes_two_to_mate(sea, own, other):
    fish = prey(sea, desire=own)
    prey(sea, (560, 120), desire=other)
    fish.always(branch="wander", during="5 ticks")


def test_a_fish_leaves_water_that_is_too_warm_and_goes_well_clear(sea):
    fish = prey(sea)
    vent = sea.spawn("vent", (510, 170))
    fish.eventually(branches=["leave", "wander"], within="3s")
    assert apart(fish, vent) == pytest.approx(105, abs=3)


def test_a_fish_at_the_edge_of_the_warmth_stays(sea):
    fish = prey(sea)
    sea.spawn("vent", (520, 210))
    fish.always(branch="wander", during="5 ticks")


@pytest.mark.parametrize(("make", "speed"), [(prey, 34.5), (shark, 52)])
def test_a_content_fish_wanders_slowly(sea, make, speed):
    fish = make(sea, HERE)
    sea.run("0.5s")
    assert fish.speed == pytest.approx(speed, abs=1)


def test_a_hungry_shark_runs_down_prey_and_is_then_content(sea):
    hunter = shark(sea, HERE, stomach=0.8)
    meal = prey(sea, (640, 170), nourishment=2.2, **STILL)
    spared = prey(sea, (740, 170), **STILL)
    hunter.eventually(event="prey_eaten", within="3s")
    hunter.always(branch="wander", during="1s")
    assert [meal.alive, spared.alive] == [False, True]


@pytest.mark.parametrize(("was", "branch"), [(0.8, "eat"), (1, "wander")])
def test_a_half_full_shark_feeds_only_if_it_has_been_famished(sea, was, branch):
    hunter = shark(sea, HERE, stomach=was)
    prey(sea, (720, 120), **STILL)
    sea.step()
    hunter.stomach = 1.5
    hunter.always(branch=branch, during="3 ticks")


def test_a_hungry_shark_does_not_charge_through_an_obstacle(sea):
    hunter = shark(sea, (150, 255), **HUNGRY)
    prey(sea, (370, 250), **STILL)
    sea.step()
    hunter.expect(branch="avoid")
