import numpy as np
import pytest

from bt_ai.capture.simulations import frame_of, scene_of
from bt_ai.render.strokes import overlay_strokes
from bt_ai.simulation.simulation import run_of
from support.fights import arena, once


def drawn(sim):
    run = run_of(sim)
    scene = scene_of(run)
    return {each.label: each for each in overlay_strokes(scene, frame_of(run, scene))}


def test_cones_stop_at_walls_and_memory_noises_health_and_teams_are_drawn(tmp_path):
    agents = {
        "guard": "body: {sight: 100, view: 60, max_health: 40, team: blue}",
        "thief": once("make_noise", "{strike: nearest(guard)}"),
    }
    spawn = ["guard at: [100, 100]", "thief at: [80, 100]"]
    sim = arena(tmp_path, agents, spawn, "walls: [[150, 0, 150, 200]]")
    sim.step(2)
    found = drawn(sim)
    assert found["vision cone"].segments[..., 0].max() == pytest.approx(150)
    assert found["last known"].segments.mean(axis=(0, 1)) == pytest.approx((80, 100))
    assert np.hypot(*(found["noise"].segments[0, 0] - (80, 100))) == pytest.approx(80)
    assert np.ptp(found["health"].segments[..., 0]) == pytest.approx(0.75 * 12)
    assert found["team"].colour == "#4d9dff"
    assert found["blow"].segments.tolist() == [[[80, 100], [100, 100]]]
