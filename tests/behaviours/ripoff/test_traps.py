"""Ways in which a plain reading of the rules goes wrong."""

import math

import pytest

GRAB = "grab nearby canister"


def test_two_tanks_on_exactly_one_spot_still_part(arena):
    one, other = (arena.spawn("tank", (500, 300), heading=0) for _ in range(2))
    one.eventually("distance(nearest(tank)) >= avoid_radius", within="3s")
    assert one.branches == other.branches == ["avoid"]


def test_a_claim_is_one_tanks_alone_while_its_branch_runs(arena):
    canister = arena.spawn("canister", (500, 300))
    farther = arena.spawn("tank", (460, 300), heading=180, max_speed=0)
    nearer = arena.spawn("tank", (535, 300), heading=180, max_speed=20)
    arena.step()
    for tank in (farther, nearer):
        tank.expect(order="claim")
    farther.never("claimed or towing")
    nearer.always(lambda: canister in (nearer.claimed, nearer.towing), branch=GRAB)
    nearer.eventually(event="hitched")


def test_a_claim_lapses_when_avoiding_interrupts_the_hitch(arena):
    canister = arena.spawn("canister", (500, 300))
    tank = arena.spawn("tank", (480, 300), heading=0)
    tank.eventually(running="face_away")
    assert tank.claimed == canister
    intruder = arena.spawn("tank", (460, 300), heading=0)
    arena.step()
    tank.expect("not claimed", branch="avoid", interrupted="face_away")
    assert intruder.sense("nearest_free_canister") == canister


def test_a_tanks_own_hitch_does_not_cancel_its_grab(arena):
    arena.spawn("canister", (500, 300))
    tank = arena.spawn("tank", (470, 300), heading=0)
    tank.never(interrupted=GRAB)
    tank.eventually(branch="exit")
    assert tank.branches == [GRAB, "exit"]


def test_a_towing_tank_passes_free_canisters_by(arena):
    arena.spawn("canister", (500, 300))
    tank = arena.spawn("tank", (520, 300), heading=0)
    tank.eventually(branch="exit")
    arena.spawn("canister", tank.position - (0, 20))
    tank.always("distance(nearest_free_canister) < grab_radius", branch="exit", during="0.2s")


@pytest.mark.parametrize("apart", [8, 16, 31])
@pytest.mark.parametrize("starts", [((400, 0), (600, 180)), ((440, 0), (380, 0))])
def test_tanks_at_adjacent_canisters_do_not_evict_each_other_for_ever(arena, apart, starts):
    for side in (-1, 1):
        arena.spawn("canister", (500 + side * apart / 2, 300))
    for x, heading in starts:
        arena.spawn("tank", (x, 300), heading)
    arena.eventually("metric(hitched) == 2", within="30s")


def test_a_spare_tank_gets_a_canister_that_has_lost_its_owner(arena, still_player, shoot):
    canister = arena.spawn("canister", (500, 300))
    still_player((900, 700))
    owner, spare = (arena.spawn("tank", (100, y), heading=0) for y in (100, 500))
    spare.eventually("spare", branch="attack", within="2 ticks")
    shoot(owner)
    spare.eventually(branch="seek assigned", within="3 ticks")
    assert spare.assigned == canister


def test_a_spare_tank_leaves_when_there_is_nobody_to_attack(arena):
    tank = arena.spawn("tank", (500, 300), heading=0)
    tank.eventually(event="gave_up", within="15s")
    assert tank.branches == ["exit"]
    assert not tank.alive


def test_the_beam_fires_more_than_once(arena, still_player):
    still_player((500, 300))
    tank = arena.spawn("tank", (400, 300), heading=0, max_speed=0)
    arena.run("2s")
    ticks = [event.tick for event in tank.events if event.name == "beam"]
    assert ticks == [1, 1 + math.ceil(0.8 * 60), 1 + math.ceil(1.6 * 60)]


def test_tanks_that_meet_exactly_head_on_pass_each_other(arena):
    east = arena.spawn("tank", (440, 300), 0, assigned=arena.spawn("canister", (950, 300)))
    west = arena.spawn("tank", (560, 300), 180, assigned=arena.spawn("canister", (50, 300)))
    east.always("distance(nearest(tank)) > 20", during="1.5s")
    assert east.position.x > west.position.x
