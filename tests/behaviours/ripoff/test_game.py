"""Canisters, waves, the six kinds of tank, the score, the end, and the players."""

import itertools
import math

import pytest

from bt_ai.packs import FIRE, LEFT, RIGHT, UP

VARIANTS = ["plodder", "scout", "raider", "lancer", "hunter", "ace"]


@pytest.fixture
def undefended(bt):
    return bt.stage("ripoff", set={"player.count": 0, "rules.wave_pause": 0.1})


def destroy_the_wave(stage):
    """Returns the wave that follows."""
    stage.eventually("count(tank) > 0")
    for place, tank in enumerate(stage.entities("tank")):
        tank.position = (100 + 100 * place, 100)
        stage.spawn("shot", at=tank.position)
    stage.eventually(event="wave", within="2s")
    return stage.entities("tank")


def test_eight_canisters_start_in_the_centre(undefended):
    canisters = undefended.entities("canister")
    assert len(canisters) == 8
    assert all(math.dist(canister.position, (500, 375)) < 60 for canister in canisters)


@pytest.mark.parametrize(("settings", "size"), [({}, 3), ({"rules.wave_size": 2}, 2)])
def test_waves_have_up_to_three_tanks_and_come_one_at_a_time(bt, settings, size):
    stage = bt.stage("ripoff", set={"player.count": 0, **settings})
    stage.always(f"count(tank) == {size} and metric(wave) == 1", during="2s")
    assert len(destroy_the_wave(stage)) == size


def test_six_variants_of_the_tank_come_in_turn_each_faster_and_worth_more(undefended):
    tanks = [undefended.entities("tank")[0]]
    bodies = [(tanks[0].max_speed, tanks[0].points)]
    for _ in range(5):
        tanks.append(destroy_the_wave(undefended)[0])
        bodies.append((tanks[-1].max_speed, tanks[-1].points))
    assert [(tank.kind, tank.variant) for tank in tanks] == [("tank", name) for name in VARIANTS]
    assert [points for _, points in bodies] == [10, 20, 30, 40, 50, 60]
    assert all(slow < fast for (slow, _), (fast, _) in itertools.pairwise(bodies))


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_can_hitch_a_canister(arena, variant):
    arena.spawn("canister", (500, 300))
    tank = arena.spawn(variant, (440, 310), heading=0)
    tank.eventually(branches=["seek assigned", "grab nearby canister", "exit"], within="6s")


def test_a_tank_scores_its_points_and_a_bonus_that_rises_with_each_round(undefended):
    for _ in VARIANTS:
        undefended.expect("metric(bonus) == 0")
        destroy_the_wave(undefended)
    undefended.expect("metric(score) == 3 * 210 and metric(bonus) == 10")
    destroy_the_wave(undefended)
    undefended.expect("metric(score) == 3 * 210 + 3 * (10 + 10)")


def test_the_game_is_over_when_the_last_canister_has_gone(bt):
    stage = bt.stage("ripoff", set={"player.count": 0, "canister.count": 1, "rules.waves": ["ace"]})
    stage.always(lambda: stage.over == (stage.metrics["canisters"] == 0))
    stage.eventually(event="stolen", within="30s")
    assert stage.over


def test_there_are_no_lives(bt):
    stage = bt.stage("ripoff", set={"rules.waves": [], "rules.offstage_time": 0.1})
    player = stage.entities("player")[0]
    for _ in range(10):
        stage.spawn("tank", at=player.position)
        player.eventually(event="player_returned", within="1s")
    assert stage.metrics["player_hit"] == 10
    assert not stage.over


@pytest.mark.parametrize("count", [1, 2])
def test_one_or_two_players_defend_with_trees_of_their_own(bt, count):
    stage = bt.stage("ripoff", set={"player.count": count})
    players = stage.entities("player")
    assert len(players) == count
    stage.eventually("metric(score) > 0", within="60s")
    assert any("shoot" in player.branches for player in players)


def test_a_player_goes_for_a_thief_before_a_nearer_tank(arena):
    arena.spawn("canister", (500, 300))
    thief = arena.spawn("tank", (520, 300), heading=0)
    thief.eventually(branch="exit")
    player = arena.spawn("player", thief.position - (0, 100), heading=270)
    arena.spawn("tank", player.position - (50, 0), heading=0)
    arena.step()
    assert player.orders["seek"]["target"] == thief


def test_players_cannot_shoot_each_other(arena, still_player):
    gunner, friend = still_player((400, 300)), still_player((460, 300))
    gunner.keys = FIRE
    arena.eventually("count(shot) == 1", within="2 ticks")
    friend.never(event="player_hit", during="0.5s")


@pytest.mark.parametrize(("key", "side"), [(LEFT, -1), (RIGHT, 1)])
def test_the_keyboard_turns_a_piloted_player_on_the_spot(arena, still_player, key, side):
    player = still_player((500, 300), heading=180)
    player.keys = key
    arena.run("0.5s")
    assert player.heading == pytest.approx(180 + side * player.turn_rate / 2)
    assert player.position == (500, 300)


def test_the_keyboard_drives_and_fires_and_the_tree_takes_over_afterwards(arena, still_player):
    player = still_player((300, 300))
    tank = arena.spawn("tank", (450, 300), heading=0, max_speed=0)
    player.keys = UP | FIRE
    tank.eventually(event="tank_destroyed", within="1s")
    assert player.position.x > 305 and player.position.y == 300
    assert player.branches == []
    player.piloted = False
    player.eventually(branch="go home", within="1 tick")
