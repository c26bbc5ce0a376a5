"""The whole game, played with no window."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import bt_ai
import pytest

import level
from game import Game

HERE = Path(__file__).parent


def play(game, seconds):
    for _ in range(round(seconds * 30)):
        game.update(1 / 30)


def branches(game):
    return [brain.branch for brain in game.brains]


@pytest.fixture
def spotted():
    """The thief has stood in front of the first guard for long enough to raise the alarm."""
    game = Game()
    game.thief.position.update(game.guards[0].position + (170, 0))
    play(game, 0.7)
    return game


def test_one_guards_alarm_brings_one_other(spotted):
    assert branches(spotted) == ["chase", "answer the alarm", "patrol"]


def test_a_thief_who_stands_still_is_caught(spotted):
    play(spotted, 2)
    assert spotted.ending == "Caught!"


def test_all_go_back_to_their_rounds_once_the_thief_has_slipped_away(spotted):
    spotted.thief.position.update(level.find("@"))
    play(spotted, 12)
    assert branches(spotted) == ["patrol"] * 3
    assert [(event.name, event.entity) for event in spotted.brains.events] == [("gave_up", 1)]


def test_running_is_heard_through_a_wall_by_those_who_are_near():
    game = Game()
    game.thief.position.update(420, 100)
    game.update(1 / 30, (0, 1), running=True)
    assert branches(game) == ["patrol", "investigate", "patrol"]
    Game().load(json.loads(json.dumps(game.save())))


def test_a_recording_of_the_game_says_why_a_guard_left_its_route(spotted, tmp_path):
    with bt_ai.record(spotted.brains, tmp_path / "bug.btr"):
        play(spotted, 0.2)
    command = [sys.executable, "-m", "bt_ai", "why", tmp_path / "bug.btr", "--agent=2", "--tick=25"]
    assert "answer the alarm is running" in subprocess.check_output(command, text=True)


def test_guards_walk_their_whole_routes_and_never_through_a_wall():
    game, visited = Game(), set()
    for _ in range(30 * 5):
        game.update(1 / 5)
        assert not any(level.LEVEL.is_solid(guard.position) for guard in game.guards)
        visited |= {tuple(round(guard.position)) for guard in game.guards}
    assert visited >= {post for guard in game.guards for post in guard.route}


def test_the_jewel_must_be_carried_to_the_door():
    game = Game()
    for place, ending in [("@", None), ("$", None), ("@", "You got away!")]:
        game.thief.position.update(level.find(place))
        play(game, 0.1)
        assert game.ending == ending


def test_a_loaded_game_goes_on_as_the_saved_one_does(spotted):
    loaded = Game()
    loaded.load(json.loads(json.dumps(spotted.save())))
    for game in (spotted, loaded):
        play(game, 0.4)
    assert branches(loaded) == branches(spotted)
    # The last guard was looking around, and a generator starts again at its entry.
    assert loaded.save()["people"][:3] == spotted.save()["people"][:3]


def test_saving_the_yaml_changes_the_running_game_and_a_broken_save_does_not(tmp_path):
    shutil.copy(HERE / "guard_leaves.py", tmp_path)
    file = Path(shutil.copy(HERE / "guard.yaml", tmp_path))
    text, game = file.read_text(encoding="utf-8"), Game(file)
    file.write_text(text.replace("name: patrol", "name: walk the beat"), encoding="utf-8")
    play(game, 0.1)
    assert branches(game) == ["walk the beat"] * 3
    file.write_text(text.replace("go_to", "goto"), encoding="utf-8")
    play(game, 0.1)
    assert branches(game) == ["walk the beat"] * 3
    assert "Did you mean 'go_to'?" in str(game.brains.error)
