import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from support.navigation import once
from support.worlds import simulate

BODY = "uses: [navigation]\nbody: {radius: 10, collides: true}\n"


def meeting(folder, bodies_wide, count, seed):
    top, bottom = 150 - 10 * bodies_wide, 150 + 10 * bodies_wide
    walls = [[250, top, 550, top], [250, bottom, 550, bottom]]
    walls += [[x, edge, x, y] for x in (250, 550) for edge, y in ((0, top), (300, bottom))]
    agents = {
        name: BODY + once(f"{{go_to: {{target: [{x}, 150], within: 90}}}}")
        for name, x in (("a", 720), ("b", 80))
    }
    spawn = f"[{{agent: a.yaml, count: {count}, area: [20, 50, 200, 250]}}, "
    spawn += f"{{agent: b.yaml, count: {count}, area: [600, 50, 780, 250]}}]"
    scenario = f"world: {{size: [800, 300], edges: bounce}}\nwalls: {walls}"
    return simulate(folder, agents, scenario, spawn=spawn, rate=20, engine="crowd", seed=seed)


@pytest.mark.parametrize(("bodies_wide", "count", "seconds"), [(3, 20, 12), (1.3, 1, 20)])
def test_two_groups_get_past_each_other_in_a_corridor(tmp_path, bodies_wide, count, seconds):
    sim, nearest = meeting(tmp_path, bodies_wide, count, seed=1), math.inf
    sim.step(10)
    while sim.time < seconds and sim.metrics.get("done") != 2 * count:
        sim.step(2)
        nearest = min(nearest, pdist([each.position for each in sim.entities()]).min())
    assert sim.metrics.get("done") == 2 * count
    assert nearest > 10


def test_bodies_on_one_spot_part_and_only_those_that_collide(tmp_path):
    agents = {"a": BODY + "tree: idle", "b": "tree: idle"}
    spawn = "[{agent: a.yaml, count: 7, at: [99, 99]}, {agent: b.yaml, count: 2, at: [99, 99]}]"
    sim = simulate(tmp_path, agents, spawn=spawn)
    sim.step(30)
    assert pdist([each.position for each in sim.entities("a")]).min() == pytest.approx(20, abs=0.1)
    assert [each.position for each in sim.entities("b")] == [(99, 99)] * 2


@pytest.mark.parametrize(
    ("body", "places"), [("mass: 3", [92.5, 112.5]), ("max_speed: 0", [90, 110])]
)
def test_the_lighter_of_two_gives_way_the_more(tmp_path, body, places):
    spawn = f"[{{agent: a.yaml, at: [100, 9]}}, {{agent: a.yaml, at: [110, 9], body: {{{body}}}}}]"
    sim = simulate(tmp_path, {"a": BODY + "tree: idle"}, spawn=spawn)
    sim.step()
    assert np.array([each.position.x for each in sim.entities()]) == pytest.approx(places)


def test_go_to_arrives_on_touching_a_body_that_it_collides_with(tmp_path):
    agents = {"a": BODY + once("{go_to: nearest(b)}"), "b": BODY + "tree: idle"}
    spawn = "[{agent: a.yaml, at: [100, 100]}, {agent: b.yaml, at: [200, 100]}]"
    sim = simulate(tmp_path, agents, spawn=spawn, rate=30)
    sim.step(40)
    assert sim.metrics["done"] == 1
    assert math.dist(sim.entity(2).position, (200, 100)) < 10
