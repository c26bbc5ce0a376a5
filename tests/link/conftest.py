import pytest
from py_trees.blackboard import Blackboard

from support.link import Game


@pytest.fixture(autouse=True)
def token_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BT_AI_LINK_DIR", str(tmp_path / "links"))
    return tmp_path / "links"


@pytest.fixture
def host():
    """`host(served, tick)` starts a Game, which is closed after the test."""
    games = []

    def start(*arguments, **options):
        games.append(Game(*arguments, **options))
        return games[-1]

    Blackboard.clear()
    yield start
    for game in games:
        game.close()
    Blackboard.clear()
