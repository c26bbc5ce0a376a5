import math

import pytest

from support.fights import ENGINES, arena, keys, once

pytestmark = pytest.mark.parametrize("engine", ENGINES)
GUARD = """
body: {sight: 100, view: 90, hearing: 150, forget_after: 1}
remember: {quarry: seen(thief), place: last_known(thief), age: time_since_sensed(thief)}
tree: {selector: [{name: spot, sees: nearest(thief)}, {name: chase, if: quarry, idle: }, idle]}
"""
SCENERY = "walls: [[150, 120, 150, 200]]\nobstacles: [{at: [150, 70], radius: 8}]"


@pytest.mark.parametrize(
    ("at", "reason"),
    [
        ((200, 100), "thief 2 was in sight, 100 away"),
        ((201, 100), "thief 2 was 101 away, beyond its sight of 100"),
        ((100, 150), "thief 2 was in range, but 45 degrees outside the view"),
        ((170, 150), "thief 2 was in range and in view, but behind a wall"),
        ((175, 55), "thief 2 was in range and in view, but behind obstacle 3"),
    ],
)
def test_sight_needs_range_view_and_a_clear_line_and_says_which_it_lacked(
    tmp_path, engine, at, reason
):
    spawn = ["guard at: [100, 100]", f"thief at: {list(at)}"]
    sim = arena(tmp_path, {"guard": GUARD}, spawn, SCENERY, engine=engine)
    sim.step()
    assert bool(keys(sim, 1, "quarry")) == ("in sight" in reason)
    assert reason in sim.entity(1).why("spot")


def test_seen_is_the_nearest_that_it_sees_even_across_a_wrapped_edge(tmp_path, engine):
    spawn = ["guard at: [980, 100]", "thief at: [[970, 100], [60, 100], [30, 100]]"]
    sim = arena(tmp_path, {"guard": GUARD}, spawn, engine=engine)
    sim.step()
    assert keys(sim, 1, "quarry").id == 4


def test_a_closed_door_hides_what_is_behind_it_but_is_itself_seen(tmp_path, engine):
    guard = "remember: {a: seen(door), b: seen(thief), c: 'clear_line(self, (200, 100))'}"
    spawn = ["guard at: [100, 100]", "door at: [150, 100]", "thief at: [190, 100]"]
    sim = arena(tmp_path, {"guard": guard}, spawn, uses="navigation, perception", engine=engine)
    sim.step()
    assert keys(sim, 1, "a", "b", "c") == (sim.entity(2), None, False)
    sim.entity(2).open = True
    sim.step()
    assert keys(sim, 1, "b", "c") == (sim.entity(3), True)


def test_one_who_is_seen_stays_seen_out_to_lose_sight(tmp_path, engine):
    spawn = ["guard at: [100, 100], body: {lose_sight: 150}", "thief at: [0, 0]"]
    sim, seen = arena(tmp_path, {"guard": GUARD}, spawn, engine=engine), []
    for x in (230, 190, 230, 260, 230):
        sim.entity(2).position = (x, 100)
        sim.step()
        seen.append(bool(keys(sim, 1, "quarry")))
    assert seen == [False, True, True, False, False]


def test_last_known_stays_where_it_was_seen_until_forget_after(tmp_path, engine):
    spawn = ["guard at: [100, 100]", "thief at: [150, 100]"]
    sim = arena(tmp_path, {"guard": GUARD}, spawn, engine=engine)
    sim.step()
    assert keys(sim, 1, "place", "age") == ((150, 100), 0)
    sim.entity(2).position = (50, 100)
    sim.step(5)
    sim.remove(2)
    sim.step(5)
    assert keys(sim, 1, "place", "age") == ((150, 100), 1)
    sim.step()
    assert keys(sim, 1, "place", "age") == (None, math.inf)


@pytest.mark.parametrize(("loudness", "is_heard"), [(1, False), (2, True)])
def test_a_noise_carries_hearing_times_its_loudness(tmp_path, engine, loudness, is_heard):
    handler = "{on: noise, set: {heard: '[message.value, message.sender, message.position]'}}"
    agents = {
        "guard": f"blackboard: {{heard: none}}\nhandlers: [{handler}]{GUARD}",
        "thief": once(f"{{make_noise: {{loudness: {loudness}, value: nearest(guard)}}}}"),
    }
    sim = arena(tmp_path, agents, ["guard at: [400, 100]", "thief at: [100, 100]"], engine=engine)
    sim.step(2)
    expected = ([sim.entity(1), sim.entity(2), (100, 100)], (100, 100), 0.1)
    assert keys(sim, 1, "heard", "place", "age") == (
        expected if is_heard else (None, None, math.inf)
    )


def test_a_hit_tells_where_the_attacker_was_until_it_is_told_to_forget(tmp_path, engine):
    agents = {
        "guard": f"handlers: [{{on: calm, forget: thief}}]{GUARD}",
        "thief": once("{strike: nearest(guard)}"),
    }
    sim = arena(tmp_path, agents, ["guard at: [100, 100]", "thief at: [80, 100]"], engine=engine)
    sim.step(3)
    assert keys(sim, 1, "quarry", "place") == (None, (80, 100))
    sim.entity(1).send("calm")
    sim.step(2)
    assert keys(sim, 1, "place") is None


@pytest.mark.parametrize(
    ("arc", "expected"),
    [(360, [100, 190, 280, 10]), (180, [280, 10, 100, 10])],
)
def test_look_around_succeeds_after_one_sweep(tmp_path, engine, arc, expected):
    tree = once(f"{{look_around: {{arc: {arc}, speed: 900}}}}", "{emit: done}")
    sim, headings = arena(tmp_path, {"a": tree}, ["a heading: 10"], engine=engine), []
    while "done" not in sim.metrics and sim.tick < 20:
        sim.step()
        headings.append(sim.entity(1).heading)
    assert headings == pytest.approx([*expected, 10])


def test_bearing_from_is_how_far_another_must_turn_to_face_it(tmp_path, engine):
    agent = "remember: {a: bearing_from(nearest(guard)), b: bearing_from(none)}"
    spawn = ["thief at: [100, 150]", "guard at: [100, 100], heading: 30"]
    sim = arena(tmp_path, {"thief": agent}, spawn, engine=engine)
    sim.step()
    assert keys(sim, 1, "a", "b") == (pytest.approx(60), math.inf)


def test_nobody_is_glimpsed_through_a_door_whichever_pack_is_named_first(tmp_path, engine):
    spawn = ["guard at: [100, 100]", "door at: [150, 100]", "thief at: [190, 100]"]
    sim = arena(tmp_path, {"guard": GUARD}, spawn, uses="perception, navigation", engine=engine)
    sim.step()
    assert keys(sim, 1, "place") is None
