"""A game and a debugger of different releases."""

import pytest

import bt_ai
from bt_ai.frames.codec import encode_scene
from bt_ai.frames.packing import unpack
from bt_ai.link import attaching, messages
from support.link import step

OLD_WORDS = "{agent: a, tree: {parallel: [{check: tick > 1}, {wait: 1s}], until: one}}"


class Version1:
    """The messages of a peer that speaks only version 1."""

    def __init__(self):
        self.PATHS = {"/bt-ai/1": 1}

    def __getattr__(self, name):
        return getattr(messages, name)


@pytest.mark.parametrize("old_end", ["attaching", "listener"])
def test_either_end_may_speak_only_version_1(host, monkeypatch, old_end):
    monkeypatch.setattr(f"bt_ai.link.{old_end}.messages", Version1())
    brain = bt_ai.loads(OLD_WORDS).brain()
    session = host(brain, brain.tick).attach()
    step(session)
    assert session.why(1) == brain.why()
    parallel, check, _ = unpack(encode_scene(session.frame.scene, 1))["cast"][0]["nodes"]
    assert (parallel["word"], check["value"][0]) == ("one", ">")


def test_an_old_debugger_is_told_when_a_tree_needs_a_newer_one(host, monkeypatch):
    monkeypatch.setattr(attaching, "messages", Version1())
    brain = bt_ai.loads("{agent: a, tree: {name: duck, on: hit, idle: }}").brain()
    game = host(brain, brain.tick, hold=False)
    with pytest.raises(bt_ai.Error, match="'duck' needs a newer debugger"):
        game.attach()
    assert game.runs_on() and not game.errors
