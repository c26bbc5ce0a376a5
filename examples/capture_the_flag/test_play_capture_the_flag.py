"""The pygame capture the flag, played with no window."""

from collections import defaultdict

import pygame

import play_capture_the_flag as play


def test_the_keys_move_your_player_and_it_is_drawn_there():
    pygame.font.init()
    sim, you = play.start()
    x, y = you.position
    for _ in range(15):
        play.update(sim, you, defaultdict(bool, {pygame.K_DOWN: True}))
    assert (you.position.x, you.position.y > y + 30) == (x, True)
    screen = pygame.Surface(sim.size)
    play.draw(screen, pygame.Font(size=24), sim, you)
    assert screen.get_at([int(n) for n in you.position]) == pygame.Color("tomato")
