"""No argument and no body makes an order corrupt an entity, raise, or go on for ever."""

import itertools
import math
from functools import partial, update_wrapper

import numpy as np
import pytest

import bt_ai
from bt_ai.language import catalogue
from bt_ai.simulation.simulation import run_of
from bt_ai.world.kernels import ValueBatch, call_kernel
from support.worlds import simulate

OPEN = "world: {edges: open}"
ENGINES = pytest.mark.parametrize("engine", ["py_trees", "crowd"])


def walker(folder, leaf, more="", item="", engine="py_trees"):
    tree = f"{{selector: [{{sequence: [{leaf}, {{emit: done}}]}}, {{emit: failed}}]}}"
    spawn = f"[{{agent: a.yaml, at: [100, 100], heading: 270, {item}}}]"
    agent = f"uses: [steering]\n{more}\ntree: {tree}"
    sim = simulate(folder, {"a": agent}, OPEN, spawn=spawn, engine=engine, rate=60)
    return sim, sim.entity(1)


def outcome(sim, ticks=900):
    while not sim.events and sim.tick < ticks:
        sim.step()
    return sim.events[0].name if sim.events else "running"


@pytest.mark.parametrize(
    ("body", "every", "result"),
    [
        ("{turn_rate: 90, min_speed: 60}", 1, "done"),
        ("{min_speed: 90, acceleration: 100}", 1, "done"),
        ("{}", 30, "done"),
        ("{acceleration: 30}", 60, "done"),
        ("{turn_rate: 60}", 20, "done"),
        ("{max_speed: 2000, acceleration: inf}", 7, "done"),
        ("{coasts: true, mass: 10}", 1, "done"),
        ("{max_speed: 0}", 1, "running"),
        ("{acceleration: 0}", 1, "failed"),
        ("{turn_rate: 0}", 1, "failed"),
        ("{min_speed: 100, acceleration: inf}", 50, "failed"),
    ],
)
def test_arrive_ends_for_any_body_and_think_rate(tmp_path, body, every, result):
    sim, _ = walker(tmp_path, "{arrive: [160, 100]}", f"body: {body}", f"think_every: {every}")
    assert outcome(sim) == result


@ENGINES
@pytest.mark.parametrize("path", ["[]", "none", "[[1, 2], none]"])
def test_a_path_that_leads_nowhere_fails(tmp_path, engine, path):
    sim, _ = walker(tmp_path, "{follow_path: way}", f"blackboard: {{way: {path}}}", engine=engine)
    assert outcome(sim, 5) == "failed"


@ENGINES
@pytest.mark.parametrize(
    ("new", "goes_back"),
    [
        ([[100, 300], [400, 300], [400, 100]], True),
        ([[150, 100], [200, 100], [600, 100], [600, 150]], False),
    ],
)
def test_another_path_is_walked_from_its_start_and_a_longer_one_is_not(
    tmp_path, engine, new, goes_back
):
    board = "blackboard: {way: [[150, 100], [200, 100], [600, 100]]}"
    sim, agent = walker(tmp_path, "{follow_path: way}", board, engine=engine)
    sim.step(90)
    sim.restore(sim.snapshot())
    agent = sim.entity(1)
    agent.blackboard["way"], trail = new, []
    while not sim.events and sim.tick < 900:
        sim.step()
        trail.append(agent.position)
    missed = [min(math.dist(point, place) for place in trail) > 15 for point in new]
    assert missed == ([False] * 3 if goes_back else [True, True, False, False])


def test_a_path_of_close_points_is_followed_at_full_speed(tmp_path):
    points = [[100, 100 - step] for step in range(400)]
    sim, agent = walker(tmp_path, f"{{follow_path: {points}}}", "body: {max_speed: 200}")
    sim.step(60)
    assert agent.speed == pytest.approx(200)
    assert outcome(sim, 200) == "done"


def orders_with_numbers():
    homes = {"flocking": "boids", "steering": "boids"}
    homes |= dict.fromkeys(("perception", "combat"), "squad")
    for name in catalogue.pack_names():
        home = homes.get(name, name)
        if home in catalogue.scenarios():
            yield pytest.param(name, home, id=name)


@pytest.mark.parametrize(("pack", "home"), list(orders_with_numbers()))
def test_no_number_given_to_a_bundled_order_corrupts_an_entity(pack, home):
    sim = bt_ai.Simulation.load(home, engine="crowd")
    sim.step(20)
    run, start = run_of(sim), sim.snapshot()
    world = run.world
    for leaf in catalogue.load_pack(pack).leaves.values():
        numbers = [p for p in leaf.params if p.type == "number" and not p.whole]
        for param, odd in itertools.product(numbers, (math.nan, math.inf, -math.inf, 0.0)):
            # Spawning without end is refused, with the limit on entities.
            if leaf.role != "order" or (leaf.name, param.name, odd) == ("spawn", "count", math.inf):
                continue
            sim.restore(start)
            rows = np.flatnonzero(world["thinks"])[:20]
            other = sim.entity(int(world.id[np.flatnonzero(world["present"])[-1]]))
            usual = {"point": (55.0, 66.0), "entity": other, "list": [[1, 2], [90, 90]]}
            given = {p.name: usual[p.type] for p in leaf.params if p.type in usual}
            given |= {"kind": "door"} if leaf.name == "spawn" else {}
            given = {k: ValueBatch("same", v) for k, v in (given | {param.name: odd}).items()}
            order = update_wrapper(
                partial(call_kernel, leaf, rows=rows, given=given), leaf.function
            )
            run._phases.setdefault("steering", []).insert(0, order)
            sim.step(1)
            run._phases["steering"].pop(0)
            sim.step(1)
            for name, column in world.table.columns.items():
                if not np.isnan(column.default).any():
                    assert not np.isnan(world[name]).any(), (leaf.name, param.name, odd, name)
            assert np.isfinite(world.position).all(), (leaf.name, param.name, odd)


def test_a_coordinate_too_large_to_square_is_refused(tmp_path):
    agent = {"a": "uses: [steering]\ntree: {seek: nearest(a)}"}
    sim = simulate(tmp_path, agent, OPEN, count=60)
    run_of(sim).world.position[4] = 1e200, 0
    with pytest.raises(bt_ai.Error, match=r"a 5 is at \(1e\+200, 0\)"):
        sim.spawn("a")
    sim = simulate(tmp_path, agent, OPEN)
    with pytest.raises(bt_ai.UsageError, match="'position' cannot be"):
        sim.entity(1).position = (1e200, 0)
