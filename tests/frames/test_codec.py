import dataclasses
import math
import random

import numpy as np
import pytest

import bt_ai
from bt_ai import Simulation
from bt_ai.capture.buffer import FrameBuffer
from bt_ai.capture.simulations import RunCapture, scene_of
from bt_ai.declarations.types import EntityRef
from bt_ai.frames import packing
from bt_ai.frames.codec import decode_frames, decode_scene, encode_frames, encode_scene
from bt_ai.frames.explain import why_at
from bt_ai.frames.packing import FormatError, pack, unpack
from bt_ai.plain import Shown, for_display
from bt_ai.render.pictures import picture
from bt_ai.simulation.simulation import run_of


def through_bytes(frames):
    return decode_frames(encode_frames(frames), decode_scene(encode_scene(frames[0].scene)))


def facts(trace, blackboard, orders):
    seen = {slot: for_display(value) for slot, value in trace.seen.items()}
    given = [(node, name, for_display(arguments)) for node, name, arguments in orders]
    return trace.tick, list(trace.steps), seen, for_display(dict(blackboard)), given


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
@pytest.mark.parametrize(
    ("scenario", "settings", "start"),
    [("ripoff", {}, 255), ("berzerk", {}, 20), ("hive", {"alien.count": 30}, 20)],
)
def test_a_stored_frame_tells_what_the_engine_did(scenario, settings, start, engine):
    simulation = Simulation.load(scenario, engine=engine, set=settings)
    run, frames, expected = run_of(simulation), [], []
    capture = RunCapture(run)
    simulation.step(start)
    for _ in range(10):
        simulation.step()
        frames.append(capture.frame())
        expected.append(
            {
                id: (
                    run.entity(id).why(),
                    facts(g.engine.trace(id), g.engine.blackboard(id), g.orders.of(id, run.entity)),
                )
                for g in run.groups.values()
                for id in g.members.tolist()
            }
        )
    for kept in (frames, through_bytes(frames), through_bytes(through_bytes(frames))):
        told = [{id: (why_at(f, id), facts(*f.records[id][:3])) for id in f.records} for f in kept]
        assert told == expected
        assert np.array_equal(kept[-1].columns["position"], run.world.position)
        assert [e.name for f in kept for e in f.events] == [
            event.name for event in simulation.events if event.tick > start
        ]
    assert picture(kept[-1].scene, kept[-1], 100, selected=max(expected[-1])).getbbox()


def test_a_scene_keeps_its_trees_and_its_yaml():
    scene = scene_of(run_of(Simulation.load("ripoff")))
    read = decode_scene(encode_scene(scene))
    assert [
        (c.name, c.look, c.nodes, c.params, c.playable, c.reads_keys) for c in read.archetypes
    ] == [(c.name, c.look, c.nodes, c.params, c.playable, c.reads_keys) for c in scene.archetypes]
    assert (read.overlays, read.sources, read.about) == (scene.overlays, scene.sources, scene.about)
    assert (read.about["engine"], read.about["kernels"]) == ("py_trees", "numpy")


def test_values_keep_their_types_and_an_object_keeps_only_its_text():
    values = {
        "numbers": [0, -0.5, 2**70, math.inf],
        "big": 2**53 + 1,
        "whole": 3.0,
        "flag": False,
        "nothing": None,
        "text": "é\ud800\0",
        "point": (1, 2.5),
        "who": EntityRef(4, "tank"),
        "tricky": {"$at": [0, 0, "<f8", [1]]},
    }
    brain = bt_ai.loads("{agent: a, tree: idle}").brain()
    shy = type("Shy", (), {"__repr__": lambda self: 1 / 0})()
    brain.blackboard.update(values, thing=range(3), shy=shy)
    read = through_bytes([FrameBuffer.of_brain(brain).history.frame(0)])[0].records[1].blackboard
    assert repr(read) == repr(values | {"thing": Shown("range(0, 3)"), "shy": Shown("...")})


def test_a_list_that_a_leaf_changes_later_is_kept_as_it_was(yard):
    code = """
        import bt_ai

        @bt_ai.action
        def grow(agent):
            agent.blackboard["queue"].append(1)
        """
    yard.with_leaves("{selector: [{check: 2 in queue}, grow]}", code, "{queue: []}")
    simulation = Simulation.load("yard.yaml")
    simulation.step()
    frame = RunCapture(run_of(simulation)).frame()
    simulation.step(3)
    assert frame.records[1].blackboard == {"queue": [1]}
    assert "queue [1] " in why_at(frame, 1, "check")


def spoil(data, chance):
    """Changes one thing, somewhere in nested data."""
    if isinstance(data, np.ndarray) and data.size and chance.random() < 0.8:
        changed = data.copy()
        changed.flat[chance.randrange(data.size)] = chance.choice([0, 1, 5, 99, 127])
        return chance.choice([changed, changed, data[1:], data.astype(float), data[None]])
    if isinstance(data, list | dict) and len(data) and chance.random() < 0.93:
        key = chance.choice(list(data) if isinstance(data, dict) else range(len(data)))
        changed = data.copy()
        changed[key] = spoil(data[key], chance)
        return changed
    return chance.choice([None, -1, 10**30, 1.5, math.nan, "x", [], {}, [[]], np.zeros(3), True])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_malformed_data_is_refused_or_else_is_safe_to_use():
    simulation, chance = Simulation.load("ripoff", engine="crowd"), random.Random(0)
    capture, frames = RunCapture(run_of(simulation)), []
    simulation.step(100)
    for _ in range(2):
        simulation.step()
        frames.append(capture.frame())
    scene = capture.scene
    archetypes = [
        c if c.name in ("player", "plodder") else dataclasses.replace(c, nodes=())
        for c in scene.archetypes
    ]
    scene = dataclasses.replace(scene, archetypes=tuple(archetypes), sources={})
    plain_scene, chunk = unpack(encode_scene(scene)), encode_frames(frames)
    plain_chunk, refused = unpack(chunk), 0
    for attempt in range(500):
        try:
            if attempt % 4:
                frame = decode_frames(pack(spoil(plain_chunk, chance)), scene)[-1]
            else:
                frame = decode_frames(chunk, decode_scene(pack(spoil(plain_scene, chance))))[-1]
            assert all(why_at(frame, id) for id in frame.records)
            picture(frame.scene, frame, 20, selected=11)
        except bt_ai.Error:
            refused += 1
    assert 150 < refused < 500


def test_data_that_would_expand_beyond_the_limit_is_refused(monkeypatch):
    data = encode_scene(scene_of(run_of(Simulation.load("ripoff"))))
    monkeypatch.setattr(packing, "MOST_BYTES", 1000)
    with pytest.raises(FormatError, match="too large"):
        decode_scene(data)
