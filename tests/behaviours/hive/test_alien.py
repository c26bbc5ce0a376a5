"""What an alien decides."""

import itertools
import math

import pytest

from bt_ai.packs import FIRE, LEFT, RIGHT
from support.caves import CEILING, FLOOR, drawn, gang, hall, on_floor

ALWAYS_BOLD = {"alien__timid_group": 0}


@pytest.mark.parametrize("size", [1, 5])
def test_a_group_of_up_to_five_runs_from_a_marine(bt, size):
    stage = hall(bt)
    on_floor(stage, "marine", 300)
    aliens = gang(stage, size, 380)  # the first is within jumping range
    aliens[0].always(branch="flee", order=["crawl_away", "jostle"], during="0.5s")
    assert aliens[0].position.x > 395
    assert {alien.branch for alien in aliens} == {"flee"}


def test_a_group_of_six_attacks(bt):
    stage = hall(bt)
    on_floor(stage, "marine", 300)
    aliens = gang(stage, 6, 500)
    aliens[0].always(branch="charge", order=["crawl", "jostle"], during="0.5s")
    assert aliens[0].position.x < 480
    assert {alien.branch for alien in aliens} == {"charge"}


def test_only_fellows_nearby_count(bt):
    stage = hall(bt)
    on_floor(stage, "marine", 300)
    alien = gang(stage, 5, 500)[0]
    gang(stage, 5, 595)
    stage.step()
    alien.expect("group == 5 and bold_until < 0")


def test_a_runaway_turns_on_finding_reinforcements_and_runs_a_while_after_losing_them(bt):
    stage = hall(bt, alien__nerve_time=0.5)
    on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 420)
    fellows = gang(stage, 5, 500, max_speed=0)
    alien.eventually(branches=["flee", "charge"], within="2s")
    for fellow in fellows:
        stage.remove(fellow)
    assert alien.eventually(branch="flee", within="1s") == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("size", [6, 8])
def test_a_group_presses_its_attack_after_the_first_has_leapt(bt, size):
    stage = hall(bt, marine__max_health=1000)
    on_floor(stage, "marine", 300)
    aliens = gang(stage, size, 420)
    stage.run("2.5s")
    for alien in aliens:
        assert "flee" not in alien.branches[: alien.branches.index("pounce")]


def test_out_of_danger_two_timid_groups_make_for_each_other_and_then_attack(bt):
    stage = hall(bt, alien__sleep_beyond=math.inf)
    on_floor(stage, "marine", 100)
    near, far = gang(stage, 3, 400), gang(stage, 3, 600)
    stage.run("0.3s")
    assert near[0].velocity.x > 0 > far[0].velocity.x
    far[0].eventually(branches=["seek company", "charge"], within="2s")


@pytest.mark.parametrize(("fellow_at", "branch"), [(490, "seek company"), (450, "flee")])
def test_it_seeks_no_fellow_who_is_near_a_marine(bt, fellow_at, branch):
    stage = hall(bt, alien__sleep_beyond=math.inf)
    on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 620)
    on_floor(stage, "alien", fellow_at, max_speed=0)
    alien.always(branch=branch, during="0.2s")


def test_it_does_not_dither_back_to_fleeing_when_the_fellow_it_seeks_is_killed(bt):
    stage = hall(bt)
    on_floor(stage, "marine", 300)
    alien, fellow = on_floor(stage, "alien", 480), on_floor(stage, "alien", 600)
    alien.eventually(branch="seek company", within="2 ticks")
    stage.remove(fellow)
    alien.always(branch="seek company", during="1s")
    alien.eventually(branch="flee", within="1.5s")


def test_one_that_seeks_company_runs_only_once_a_marine_is_within_a_jump(bt):
    stage = hall(bt)
    marine, alien = on_floor(stage, "marine", 300), on_floor(stage, "alien", 480, max_speed=0)
    on_floor(stage, "alien", 600, max_speed=0)
    for x, branch in [(300, "seek company"), (360, "seek company"), (380, "flee"), (360, "flee")]:
        marine.position = (x, FLOOR)
        stage.step(2)
        alien.expect(branch=branch)


def test_the_keys_crawl_an_alien_and_fire_leaps_at_a_marine_in_range(bt):
    stage = hall(bt)
    alien = on_floor(stage, "alien", 500, max_speed=60, piloted=True)
    for keys, x in [(RIGHT, 530), (0, 530), (LEFT, 500)]:
        alien.keys = keys
        stage.run("0.5s")
        assert alien.position.x == pytest.approx(x, abs=1)
    on_floor(stage, "marine", 400)
    alien.keys = FIRE
    alien.eventually(event="mauled", branches=["played", "fly", "hit and run"], within="0.5s")


def test_with_no_marine_in_range_a_played_alien_leaps_the_way_of_the_keys(bt):
    alien = on_floor(hall(bt), "alien", 500, piloted=True)
    alien.keys = FIRE | RIGHT
    alien.eventually(event="jumped", within="1 tick")
    assert alien.velocity.x > 300


def test_it_jumps_once_in_range_and_bites_in_the_air_for_eight(bt):
    stage = hall(bt, **ALWAYS_BOLD)
    marine = on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 450)
    alien.eventually(event="jumped", within="1s")
    alien.expect("107 < range < 110", branch="pounce")
    alien.eventually(event="mauled", within="0.5s")
    alien.expect("airborne and range < 24", branches=["charge", "pounce", "fly", "hit and run"])
    assert marine.health == 92


def test_after_a_hit_it_retreats_until_jump_and_bite_have_reloaded(bt):
    stage = hall(bt, **ALWAYS_BOLD)
    marine = on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 315)
    alien.eventually(event="mauled", within="1 tick")
    alien.always(running="retreat", order=["crawl_away", "jostle"], during="89 ticks")
    assert alien.position.x > 390
    assert [event.name for event in alien.events] == ["mauled"]
    alien.eventually(event="mauled", within="2s")
    assert marine.health == 84


def test_even_a_lone_alien_bites_when_cornered_but_once_a_reload(bt):
    stage = hall(bt)
    on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 315, max_speed=0)
    stage.run("4s")
    assert [event.tick for event in alien.events if event.name == "mauled"] == [1, 92, 183]


def test_after_a_miss_it_charges_on_foot_until_its_jump_has_reloaded(bt):
    stage = hall(bt, **ALWAYS_BOLD)
    on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 400, jump_speed=100, max_speed=20)
    alien.eventually(event="jumped", within="1 tick")
    assert alien.eventually(event="jumped", within="2s") == pytest.approx(1.5)
    assert alien.branches == ["pounce", "fly", "charge", "pounce"]


def test_it_takes_hold_before_it_does_anything_else(bt):
    stage = hall(bt)
    on_floor(stage, "marine", 300)
    alien = stage.spawn("alien", at=(300, FLOOR - 30))
    stage.step()
    alien.expect("clinging", branch="take hold")
    alien.eventually(branch="hit and run", within="1 tick")


def test_stuck_on_the_ceiling_above_a_marine_it_jumps_at_him(bt):
    stage = hall(bt, **ALWAYS_BOLD)
    on_floor(stage, "marine", 300)
    alien = stage.spawn("alien", at=(310, CEILING + 5))
    alien.never(event="jumped", during="1.5s")
    alien.eventually(branch="jump free", event="jumped", within="4s")
    assert alien.velocity.y > 300


def test_stuck_in_a_dead_end_it_jumps_rather_than_go_on_fleeing(bt):
    stage = hall(bt)
    on_floor(stage, "marine", 800)
    alien = on_floor(stage, "alien", 950)
    alien.eventually(branches=["flee", "jump free", "fly", "flee"], within="8s")


def test_one_that_makes_headway_is_never_stuck(bt):
    stage = hall(bt, alien__sleep_beyond=math.inf)
    on_floor(stage, "marine", 100)
    on_floor(stage, "alien", 250).always(branch="flee", during="3s")


def test_a_rally_makes_a_lone_alien_leave_the_nearest_marine_for_the_call(bt):
    stage = hall(bt, shared__rally=[900, FLOOR])
    on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 450)
    alien.always(branch="rally", order=["crawl", "jostle"], during="0.5s")
    assert alien.position.x > 470
    stage.shared["rally"] = None
    alien.eventually(branch="flee", within="1 tick")


def test_a_rallied_alien_still_jumps_at_a_marine_in_range(bt):
    stage = hall(bt, shared__rally=[900, FLOOR])
    on_floor(stage, "marine", 300)
    on_floor(stage, "alien", 380).eventually(branch="pounce", within="1 tick")


def test_awake_with_no_marine_about_aliens_on_one_spot_part(bt):
    stage = hall(bt, alien__sleep_beyond=math.inf)
    aliens = [on_floor(stage, "alien", 500) for _ in range(4)]
    aliens[0].always(branch="lurk", during="2s")
    places = sorted(alien.position.x for alien in aliens)
    assert min(right - left for left, right in itertools.pairwise(places)) > 10


def test_a_fast_alien_keeps_its_distance_behind_a_slow_one(bt):
    stage = hall(bt, **ALWAYS_BOLD)
    on_floor(stage, "marine", 300)
    slow, fast = on_floor(stage, "alien", 580, max_speed=60), on_floor(stage, "alien", 600)
    fast.max_speed = 85
    fast.always(lambda: fast.position.x - slow.position.x > 14.9, during="2s")


def test_two_who_meet_head_on_do_not_pass_through_each_other(bt):
    stage = hall(bt, alien__sleep_beyond=math.inf, shared__rally=[500, FLOOR])
    left, right = on_floor(stage, "alien", 470), on_floor(stage, "alien", 520)
    left.always(lambda: right.position.x - left.position.x > 14.9, during="1s")


def test_a_heap_of_twenty_sleepers_opens_into_a_row_within_a_second(bt):
    stage = hall(bt)
    aliens = [on_floor(stage, "alien", 500) for _ in range(20)]
    stage.run("1s")
    places = sorted(alien.position.x for alien in aliens)
    assert [b - a for a, b in itertools.pairwise(places)] == pytest.approx([15] * 19, abs=0.1)


def test_on_a_rock_too_small_for_all_they_share_the_room(bt):
    stage = hall(bt, drawn(rock=[(20, 3), (21, 3)]))
    aliens = [stage.spawn("alien", at=(525, 70)) for _ in range(12)]
    stage.run("1s")
    assert min(math.dist(a.position, b.position) for a, b in itertools.combinations(aliens, 2)) > 7
    assert max(alien.speed for alien in aliens) < 1


def test_chance_varies_its_pace_a_little(bt):
    stage = hall(bt)
    on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 400, max_speed=80)
    speeds = []
    for _ in range(60):
        stage.step()
        speeds.append(alien.velocity.x)
    assert 80 * 0.7 <= min(speeds[5:]) < 65
    assert max(speeds) == pytest.approx(80)
