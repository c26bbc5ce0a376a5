"""The whole game, played with no window."""

import json
import shutil
from pathlib import Path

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


def test_one_guards_alarm_brings_the_others(spotted):
    assert branches(spotted) == ["chase", "answer the alarm", "answer the alarm"]


def test_a_thief_who_stands_still_is_caught(spotted):
    play(spotted, 2)
    assert spotted.ending == "Caught!"


def test_all_go_back_to_their_rounds_once_the_thief_has_slipped_away(spotted):
    spotted.thief.position.update(level.find("@"))
    play(spotted, 8)
    assert branches(spotted) == ["patrol"] * 3
    assert [event.name for event in spotted.brains[0].events] == ["alarm", "gave_up"]


def test_guards_walk_their_whole_routes_and_never_through_a_wall():
    game, visited = Game(), set()
    for _ in range(30 * 30):
        game.update(1 / 30)
        assert all(level.is_floor(guard.position) for guard in game.guards)
        visited |= {tuple(guard.position) for guard in game.guards}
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
    assert loaded.save() == spotted.save()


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
    assert "Did you mean 'go_to'?" in str(game.tree.error)
