"""The pygame heist, played with no window."""

from collections import defaultdict

import pygame
import pytest

import play_heist


@pytest.fixture(scope="module")
def show():
    pygame.font.init()
    screen, font = pygame.Surface(play_heist.start(0)[0].size), pygame.Font(size=22)
    return lambda sim, thief: (play_heist.draw(screen, font, sim, thief), screen)[1]


def test_the_keys_move_the_thief_while_the_guards_patrol(show):
    sim, thief = play_heist.start(0)
    x, y = thief.position
    for _ in range(15):
        play_heist.update(sim, thief, defaultdict(bool, {pygame.K_UP: True}))
    assert (thief.position.x, thief.position.y < y - 15) == (x, True)
    assert {guard.branch for guard in sim.entities("guard")} == {"patrol"}
    assert show(sim, thief).get_at([int(n) for n in thief.position]) == pygame.Color("white")


def test_a_thief_who_stands_before_a_guard_is_caught(show):
    sim, thief = play_heist.start(0)
    thief.position = sim.entities("guard")[0].position - (90, 0)
    for _ in range(int(10 * sim.rate)):
        play_heist.update(sim, thief, defaultdict(bool))
    show(sim, thief)
    assert play_heist.news(sim, thief) == "The heist has failed."
