import pytest


@pytest.fixture
def arena(bt):
    """Rip-Off's world and rules, 1000 by 750, with nobody in it and no waves."""
    return bt.stage("ripoff", empty=True, set={"rules.waves": []})


@pytest.fixture
def still_player(arena):
    """Adds a player whose pilot presses no key."""
    return lambda at, heading=0: arena.spawn("player", at, heading, piloted=True)


@pytest.fixture
def shoot(arena):
    return lambda tank: arena.spawn("shot", at=tank.position)
