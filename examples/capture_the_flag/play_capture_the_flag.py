"""Capture the flag in pygame. The Simulation moves everyone; you steer a red attacker."""

from pathlib import Path

import bt_ai
import pygame
from bt_ai.packs import DOWN, LEFT, RIGHT, UP

KEYS = {pygame.K_UP: UP, pygame.K_DOWN: DOWN, pygame.K_LEFT: LEFT, pygame.K_RIGHT: RIGHT}
COLOURS = {"red": "tomato", "blue": "dodgerblue"}


def start():
    sim = bt_ai.Simulation.load(Path(__file__).with_name("capture_the_flag.scenario.yaml"))
    return sim, sim.entities("attacker")[0]


def update(sim, you, held):
    you.piloted = True  # its tree still fires for you
    you.keys = sum(bit for key, bit in KEYS.items() if held[key])
    sim.step()


def draw(screen, font, sim, you):
    screen.fill("#141824")
    for ends in sim.walls:
        pygame.draw.line(screen, "#6c7aa0", *ends, width=3)
    for side, colour in COLOURS.items():
        pygame.draw.circle(screen, colour, sim.places[f"{side}_base"], 20, width=1)
    for player in sim.entities("player"):
        if player.present:  # one who has been shot waits offstage
            pygame.draw.circle(screen, COLOURS[player.team], player.position, player.radius)
    if you.present:
        pygame.draw.circle(screen, "white", you.position, you.radius, width=2)
    for flag in sim.entities("flag"):
        x, y = flag.position
        cloth = [(x, y - 22), (x + 16, y - 16), (x, y - 10)]
        pygame.draw.polygon(screen, COLOURS[flag.blackboard["side"]], cloth)
        pygame.draw.line(screen, "white", (x, y), cloth[0])
    for ends in sim.lines("shot"):
        pygame.draw.line(screen, "gold", *ends, width=2)
    news = "Game over" if sim.over else "Arrows: run"
    score = f"Red {sim.shared['red']:g}    Blue {sim.shared['blue']:g}    {news}"
    screen.blit(font.render(score, True, "white"), (12, 10))


def main():
    pygame.init()
    sim, you = start()
    screen, font, clock = pygame.display.set_mode(sim.size), pygame.Font(size=24), pygame.Clock()
    while not any(event.type == pygame.QUIT for event in pygame.event.get()):
        update(sim, you, pygame.key.get_pressed())
        draw(screen, font, sim, you)
        pygame.display.flip()
        clock.tick(sim.rate)


if __name__ == "__main__":
    main()
