"""The fight: marines, the queen, deaths and respawns."""

import math

import pytest

import bt_ai
from bt_ai.packs import FIRE, LEFT, RIGHT, UP
from support.caves import FLOOR, drawn, hall, on_floor

MARKED = drawn(Q=[(36, 3)], M=[(2, 5)])


def test_the_dead_respawn_at_once_in_the_queens_chamber_with_a_fresh_tree(bt):
    stage = hall(bt, MARKED, armed=True, alien__sleep_beyond=math.inf)
    on_floor(stage, "marine", 300)
    alien = on_floor(stage, "alien", 315)
    alien.eventually(event=["mauled", "alien_killed"], within="1 tick")
    alien.eventually(event="respawned", interrupted="retreat", within="1 tick")
    assert alien.position == pytest.approx((912, 87), abs=10)
    assert alien.health == 10
    alien.eventually(branch="take hold", within="1 tick")


def test_with_no_queens_chamber_one_born_in_rock_respawns_on_the_surface_nearby(bt):
    stage = hall(bt, armed=True)
    on_floor(stage, "marine", 300)
    alien = stage.spawn("alien", at=(420, 195))
    alien.eventually(event="respawned", within="2 ticks")
    assert alien.position == pytest.approx((420, FLOOR - 6))


def test_a_marine_dies_of_thirteen_bites_and_comes_back_at_the_entrance(bt):
    stage = hall(bt, MARKED, marine__respawn_time=0.5)
    marine = on_floor(stage, "marine", 500)
    for _ in range(12):
        on_floor(stage, "alien", 505)
    stage.step()
    assert marine.health == 4
    on_floor(stage, "alien", 505)
    marine.eventually(event="marine_killed", within="1 tick")
    assert marine.eventually(event="respawned") == pytest.approx(0.5)
    assert marine.position == pytest.approx((62, 137), abs=10)
    assert marine.health == 100


def test_the_queen_calls_the_hive_to_a_marine_who_comes_near_until_he_is_well_away(bt):
    stage = hall(bt)
    queen, marine = on_floor(stage, "queen", 900), on_floor(stage, "marine", 600)
    alien = on_floor(stage, "alien", 385, max_speed=0)
    for x, is_called in [(600, False), (700, True), (600, True), (500, False)]:
        marine.position = (x, FLOOR)
        stage.step(2)
        queen.expect(branch="call the hive" if is_called else "brood")
        alien.expect(branch="rally" if is_called else "flee")
        assert stage.shared["rally"] == (marine.position if is_called else None)


def test_the_call_ends_when_the_queen_dies(bt):
    stage = hall(bt, armed=True, queen__max_health=20)
    queen = on_floor(stage, "queen", 900)
    on_floor(stage, "marine", 800)
    stage.eventually("shared.rally", within="1 tick")
    queen.eventually(event="queen_killed", within="1s")
    stage.eventually("not shared.rally", within="1 tick")


def test_a_marine_advances_kills_the_queen_and_walks_back_out(bt):
    stage = hall(bt, armed=True, queen__max_health=20)
    marine, queen = on_floor(stage, "marine", 300), on_floor(stage, "queen", 680)
    marine.eventually(branches=["advance", "open fire", "withdraw", "stand guard"], within="5s")
    queen.expect(event="queen_killed")
    assert marine.position.x < 391


def test_a_marine_shoots_the_queen_first_and_then_the_nearest_alien_at_his_rate(bt):
    still = {"alien__max_speed": 0, "alien__jump_speed": 0}
    stage = hall(bt, armed=True, queen__max_health=10, **still)
    marine, queen = on_floor(stage, "marine", 300), on_floor(stage, "queen", 440)
    far, near = on_floor(stage, "alien", 430), on_floor(stage, "alien", 180)
    far.respawn_time = near.respawn_time = 9
    stage.step(40)
    shots = [(event.tick, event.data["target"]) for event in marine.events]
    assert shots == [(1, queen.id), (19, near.id), (38, far.id)]  # a burst ends at tick 37


def test_a_marine_presses_on_as_he_fires_until_he_is_near_the_queen(bt):
    stage = hall(bt, armed=True)
    marine = on_floor(stage, "marine", 300)
    on_floor(stage, "queen", 500)
    marine.always(branch="open fire", during="1.5s")
    assert marine.position.x == pytest.approx(350, abs=2)


@pytest.mark.parametrize("loser", ["marine", "queen"])
def test_the_game_ends_when_either_side_has_no_lives_left(bt, loser):
    settings = {"rules.cave": drawn(M=[(10, 6)], Q=[(12, 6)]), "world.size": [1000, 200]}
    settings |= {"alien.count": 6, "alien.sleep_beyond": math.inf, "marine.count": 1}
    settings |= {"shared.marine_lives": 1, "queen.max_health": 1e9}
    settings[f"{loser}.max_health"] = 5
    stage = bt.stage("hive", set=settings)
    stage.eventually(lambda: stage.over, within="10s")
    assert stage.metrics[f"{loser}_killed"] == 1


def test_a_marine_does_not_shoot_through_rock(bt):
    stage = hall(bt, drawn(rock=[(14, 5), (14, 6)]), armed=True, alien__max_speed=0)
    marine = on_floor(stage, "marine", 300)
    on_floor(stage, "alien", 420)
    marine.never(event="gunshot", during="0.3s")


def test_a_marine_gives_ground_as_he_shoots_what_is_close(bt):
    stage = hall(bt, armed=True, alien__max_speed=0, alien__max_health=1000)
    marine = on_floor(stage, "marine", 300)
    on_floor(stage, "alien", 340)
    marine.eventually(branches=["give ground", "open fire"], event="gunshot", within="1.5s")
    assert 260 < marine.position.x < 280


@pytest.mark.parametrize("queen_at", [420, 900], ids=["firing", "advancing"])
def test_marines_keep_apart(bt, queen_at):
    stage = hall(bt, armed=True)
    first, second = on_floor(stage, "marine", 300), on_floor(stage, "marine", 300)
    on_floor(stage, "queen", queen_at)
    stage.run("1s")
    assert abs(first.position.x - second.position.x) > 20


def test_a_marine_falls_to_the_floor_and_cannot_hang_from_a_ceiling(bt):
    stage = hall(bt)
    marines = [stage.spawn("marine", at=(300, 45)), stage.spawn("marine", at=(600, 5))]
    stage.run("1s")
    for marine in marines:
        marine.expect("clinging")
        assert (marine.position.y, marine.heading) == pytest.approx((FLOOR - 12, 270))


def test_a_marine_who_gets_nowhere_jumps(bt):
    stage = hall(bt, armed=True, marine__patience=0.5, marine__max_speed=1)
    marine = on_floor(stage, "marine", 300)
    on_floor(stage, "queen", 900)
    marine.eventually(branches=["advance", "jump free"], event="jumped", within="0.6s")
    assert marine.velocity.x > 100


def test_a_stuck_marine_shoots_before_he_jumps(bt):
    stage = hall(bt, armed=True)
    marine = on_floor(stage, "marine", 300)
    queen = on_floor(stage, "queen", 900)
    marine.eventually(branch="advance", within="1 tick")
    queen.position = (420, FLOOR + 1)
    marine.stub("stuck_time", 99)
    marine.always(branch="open fire", during="3 ticks")


def test_the_keys_walk_jump_and_fire(bt):
    stage = hall(bt, armed=True, alien__max_speed=0)
    marine = on_floor(stage, "marine", 300, piloted=True)
    alien = on_floor(stage, "alien", 500)
    for keys, x in [(RIGHT, 330), (0, 330), (LEFT, 300)]:
        marine.keys = keys
        stage.run("0.5s")
        assert marine.position.x == pytest.approx(x, abs=1)
    marine.keys = UP | FIRE
    alien.eventually(event="alien_killed", within="1 tick")
    marine.expect("airborne", event="jumped")


def test_a_played_marine_shoots_the_queen_before_an_alien(bt):
    stage = hall(bt, armed=True, alien__max_speed=0)
    marine = on_floor(stage, "marine", 300, piloted=True)
    queen, alien = on_floor(stage, "queen", 540), on_floor(stage, "alien", 450)
    marine.keys = FIRE
    stage.step()
    assert (queen.max_health - queen.health, alien.health) == (10, 10)


def test_keyboard_targets_must_be_kinds(bt):
    with pytest.raises(bt_ai.Error, match="names 'queeen', which this scenario does not have"):
        hall(bt, rules__keyboard_targets="queeen alien")


def test_the_keys_walk_the_queen_and_while_fire_is_held_the_hive_comes_to_her(bt):
    stage = hall(bt)
    queen, sleeper = on_floor(stage, "queen", 500, piloted=True), on_floor(stage, "alien", 250)
    for keys, x in [(RIGHT, 520), (UP, 520), (LEFT, 500)]:
        queen.keys = keys
        stage.run("0.5s")
        assert queen.position.x == pytest.approx(x, abs=1)
    assert not stage.shared["rally"]
    queen.keys = FIRE
    sleeper.eventually(lambda: sleeper.position.x > 490, within="2s")
    queen.keys = 0
    stage.eventually("not shared.rally", within="1 tick")
