"""The seven rules of Rip-Off's tanks."""

import math

import pytest


def gap(one, other):
    return math.dist(one.position, other.position)


def is_on_screen(entity):
    return 0 <= entity.position.x <= 1000 and 0 <= entity.position.y <= 750


def test_each_tank_is_assigned_a_canister_and_the_extra_ones_attack(arena, still_player):
    canisters = {arena.spawn("canister", (500, y)) for y in (300, 400)}
    still_player((900, 700))
    *fetchers, extra = (arena.spawn("tank", (100, y), 0) for y in (100, 300, 500))
    arena.step()
    assert {tank.assigned for tank in fetchers} == canisters
    for tank in fetchers:
        tank.expect(branch="seek assigned", order="arrive")
        assert tank.orders["arrive"]["target"] == tank.assigned
    extra.expect("spare and distance(nearest(player)) > attack_radius", branch="attack")


def test_tanks_move_forward_while_turning(arena):
    arena.spawn("canister", (300, 700))
    tank = arena.spawn("tank", (300, 200), heading=0, speed=120)
    arena.run("0.3s")
    assert tank.heading == pytest.approx(150 * 0.3)
    assert tank.position.x > 320
    assert math.degrees(math.atan2(*reversed(tank.velocity))) == pytest.approx(tank.heading)


@pytest.mark.parametrize("heading", [0, 90, 180])
def test_tanks_slow_near_their_canister_so_as_not_to_orbit_it(arena, heading):
    # At full speed it turns on a radius of 46, so this canister is inside its turning circle.
    arena.spawn("canister", (500, 350))
    tank = arena.spawn("tank", (500, 300), heading, speed=120)
    tank.eventually("distance(assigned) <= hitch_range", within="2.5s")
    assert tank.speed < 80


def test_close_enough_a_tank_stops_rotates_and_hitches_the_canister_to_its_tail(arena):
    canister = arena.spawn("canister", (500, 300))
    tank = arena.spawn("tank", (400, 300), heading=0)
    tank.eventually(running="stop")
    tank.expect("distance(claimed) <= hitch_range and not at_rest")
    tank.eventually(running="face_away")
    stopped_at = tank.position
    assert tank.speed == 0
    tank.eventually(event="hitched")
    assert tank.position == stopped_at
    assert tank.heading == pytest.approx(180, abs=3)
    arena.run("1s")
    assert tank.towing == canister
    tank.expect("abs(bearing(towing)) > 179 and abs(distance(towing) - 22) < 0.01")


def test_it_then_runs_for_an_exit_where_both_leave_play(arena):
    canister = arena.spawn("canister", (500, 300))
    tank = arena.spawn("tank", (440, 300), heading=0)
    tank.eventually(branch="exit")
    assert tank.orders["seek"]["target"] == tank.exit_point
    arena.eventually(lambda: not is_on_screen(tank), within="12s")
    tank.eventually(event="stolen", within="4s")
    assert not tank.alive and not canister.alive
    assert tank.branches == ["seek assigned", "grab nearby canister", "exit"]


def test_the_exit_is_random_and_off_the_screen(bt):
    exits = set()
    for seed in range(4):
        stage = bt.stage("ripoff/tank.yaml", seed=seed, set={"world.size": [1000, 750]})
        stage.spawn("canister", (500, 300))
        tank = stage.spawn("tank", (520, 300), heading=0)
        tank.eventually(event="hitched")
        exits.add(tank.exit_point)
    assert len(exits) == 4
    assert not any(0 <= x <= 1000 and 0 <= y <= 750 for x, y in exits)


def test_shot_on_the_way_it_drops_the_canister_and_another_can_fetch_it(arena, shoot):
    canister = arena.spawn("canister", (500, 300))
    thief = arena.spawn("tank", (520, 300), heading=0)
    thief.eventually(branch="exit")
    arena.run("1s")
    shoot(thief)
    arena.step()
    thief.expect(event=["tank_destroyed", "dropped"])
    dropped_at = canister.position
    assert math.dist(dropped_at, (500, 300)) > 20
    other = arena.spawn("tank", dropped_at - (0, 100), heading=90)
    arena.always(lambda: canister.position == dropped_at, during="0.5s")
    other.eventually(lambda: other.towing == canister)


def test_tanks_steer_away_from_each_other(arena):
    for y in (290, 310):
        arena.spawn("canister", (950, y))
    upper, lower = (arena.spawn("tank", (200, y), heading=0) for y in (292, 308))
    arena.step()
    for tank, other in ((upper, lower), (lower, upper)):
        tank.expect(branch="avoid")
        assert tank.orders["flee"]["target"] == other
    upper.eventually(branch="seek assigned", within="2s")
    assert lower.position.y - upper.position.y >= 30


def test_tanks_do_not_steer_away_from_players(arena, still_player):
    tank = arena.spawn("tank", (500, 300), heading=180)
    still_player((525, 300))
    tank.never(order="flee", during="0.5s")


@pytest.mark.seeds(3)
def test_a_wave_enters_on_one_spot_and_disperses_by_avoiding_alone(bt):
    stage = bt.stage("ripoff", stubs={"attack": False, "seek assigned": "running"})
    wave = stage.entities("tank")
    assert len(wave) == 3 and len({tank.position for tank in wave}) == 1
    stage.eventually(lambda: all(tank.branch == "seek assigned" for tank in wave), within="4s")
    for tank in wave:
        assert tank.branches[0] == "avoid"
        tank.expect("distance(nearest(tank)) >= avoid_radius")


def test_near_a_player_a_tank_attacks_without_slowing(arena, still_player):
    arena.spawn("canister", (900, 300))
    player = still_player((500, 330))
    tank = arena.spawn("tank", (300, 300), heading=0, speed=120)
    tank.eventually(branch="attack", within="1s")
    assert 135 < gap(tank, player) < 140
    assert tank.orders.keys() == {"seek", "fire_beam"}
    tank.always(lambda: tank.speed == pytest.approx(120))
    player.eventually(event="player_hit", within="2s")


def test_the_beam_is_short(arena, still_player):
    player = still_player((500, 300))
    tank = arena.spawn("tank", (440, 300), heading=0, max_speed=0)
    player.never(event="player_hit", during="1s")
    tank.expect(event="beam")
    tank.position = (460, 300)
    player.eventually(event="player_hit", within="1s")
    assert tank.alive


def test_a_still_player_can_be_orbited(arena, still_player):
    player = still_player((500, 300))
    tank = arena.spawn("tank", (500, 254), heading=0, speed=120)
    player.never(event="player_hit")
    tank.always("40 < distance(nearest(player)) < 52", branch="attack", during="5s")


def test_a_towing_tank_does_not_attack(arena, still_player):
    arena.spawn("canister", (500, 300))
    tank = arena.spawn("tank", (520, 300), heading=0)
    tank.eventually(branch="exit")
    still_player(tank.position - (0, 90))
    tank.always("distance(nearest(player)) < attack_radius", branch="exit", during="0.3s")


def test_a_player_who_is_hit_waits_offstage_and_returns_to_the_start(arena, still_player):
    player = still_player((200, 600))
    arena.step()
    player.position = (500, 300)
    tank = arena.spawn("tank", (460, 300), heading=0, max_speed=0)
    player.eventually(event="player_hit", within="1s")
    tank.expect("not nearest(player)")
    assert player.eventually(event="player_returned") == pytest.approx(2, abs=0.02)
    assert player.present and player.position == (200, 600)


@pytest.mark.parametrize("vehicle", ["tank", "player"])
def test_a_player_who_touches_any_vehicle_goes_offstage(arena, still_player, vehicle):
    player = still_player((500, 300))
    arena.spawn(vehicle, (515, 300), heading=0)
    arena.step()
    player.expect(event="player_hit")
    assert not player.present


def test_a_tank_takes_a_free_canister_that_it_passes_and_swaps_with_its_owner(arena):
    near, far = arena.spawn("canister", (300, 330)), arena.spawn("canister", (900, 300))
    passer = arena.spawn("tank", (200, 300), heading=0, assigned=far)
    owner = arena.spawn("tank", (900, 700), heading=180, assigned=near)
    passer.eventually(event="swapped", within="2s")
    assert (passer.assigned, owner.assigned) == (near, far)
    passer.eventually(lambda: passer.towing == near)


@pytest.mark.parametrize("state", ["claimed", "towing"])
def test_a_canister_that_is_hitched_or_being_hitched_is_not_free(arena, state):
    taken, far = arena.spawn("canister", (500, 300)), arena.spawn("canister", (100, 700))
    holder = arena.spawn("tank", (480, 300), heading=0, assigned=taken, max_speed=0)
    holder.eventually(state)
    passer = arena.spawn("tank", (540, 300), heading=90, assigned=far, max_speed=0)
    assert gap(passer, taken) < 45
    passer.always(branch="seek assigned", during="0.3s")
    assert holder.assigned == taken


@pytest.mark.seeds(2)
def test_two_never_hold_one_canister_and_none_is_forgotten(bt):
    stage = bt.stage("ripoff", set={"player.count": 0, "canister.count": 3, "rules.waves": ["ace"]})

    def each_canister_has_one_tank():
        tanks = stage.entities("tank")
        held = [tank.claimed or tank.towing for tank in tanks if tank.claimed or tank.towing]
        assigned = sorted(tank.assigned.id for tank in tanks if tank.assigned)
        return len(held) == len(set(held)) and assigned == [
            c.id for c in stage.entities("canister")
        ]

    stage.always(each_canister_has_one_tank)
    stage.eventually("metric(stolen) == 3", within="40s")


@pytest.mark.parametrize(("degrees", "point"), [(0, (1060, 375)), (-90, (500, -60))])
def test_the_tree_chooses_the_exit(bt, tmp_path, degrees, point):
    tree = f"{{sequence: [claim: assigned, parallel: [keep_claim, hitch: {degrees}]]}}"
    file = tmp_path / "tank.yaml"
    file.write_text(f"agent: tank\nuses: [ripoff]\ntree: {tree}", encoding="utf-8")
    stage = bt.stage(file, set={"world.size": [1000, 750]})
    stage.spawn("canister", (500, 300))
    tank = stage.spawn("tank", (520, 300))
    tank.eventually(event="hitched", within="5 ticks")
    assert tank.exit_point == pytest.approx(point)


def test_a_tank_saves_its_beam_until_the_player_is_in_reach(arena, still_player):
    player = still_player((500, 300))
    tank = arena.spawn("tank", (380, 300), heading=0, speed=120)
    player.eventually(event="player_hit", within="1s")
    assert tank.alive and arena.metrics["beam"] == 1


@pytest.mark.parametrize("variant", ["plodder", "scout"])
def test_the_cheapest_tanks_go_into_orbit_round_a_still_player(arena, still_player, variant):
    still_player((500, 300))
    tank = arena.spawn(variant, (380, 300), heading=0)
    arena.run("2s")
    tank.always("35 < distance(nearest(player)) < 55", branch="attack", during="2s")
