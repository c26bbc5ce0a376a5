"""The bundled `heist`, unchanged, in pygame, with a Simulation as its AI."""

import bt_ai
import pygame
from bt_ai.packs import DOWN, FIRE, LEFT, RIGHT, UP

KEYS = {
    pygame.K_UP: UP,
    pygame.K_DOWN: DOWN,
    pygame.K_LEFT: LEFT,
    pygame.K_RIGHT: RIGHT,
    pygame.K_SPACE: FIRE,
}
COLOURS = {"guard": "#70a0ff", "thief": "white", "jewel": "gold", "way_out": "#3f9655"}
MOODS = {"chase": "#ff5050", "search": "#ffb030"}
HELP = "Arrows: sneak    Space: run, or pick a lock    R: restart"


def start(seed):
    sim = bt_ai.Simulation.load("heist", seed=seed)
    (thief,) = sim.entities("thief")
    thief.piloted = True  # its own tree says what the keys do
    return sim, thief


def update(sim, thief, held):
    if thief.alive:
        thief.keys = sum(bit for key, bit in KEYS.items() if held[key])
    sim.step()


def news(sim, thief):
    if sim.over:
        return "You got away!" if sim.metrics.get("escaped") else "The heist has failed."
    return "Get out!" if thief.blackboard["has_jewel"] else "Steal the jewel."


def draw(screen, font, sim, thief):
    screen.fill("#141824")
    for ends in sim.walls:
        pygame.draw.line(screen, "#6c7aa0", *ends, width=3)
    for entity in sim.entities():
        at, radius = pygame.Vector2(entity.position), entity.radius
        if entity.kind == "door":
            box = pygame.Rect(at - (radius, radius), (2 * radius, 2 * radius))
            colour = "#c04040" if entity.locked else "#a07840"
            pygame.draw.rect(screen, colour, box, width=1 if entity.open else 0)
            continue
        pygame.draw.circle(screen, COLOURS[entity.kind], at, radius)
        if entity.kind == "guard":
            colour = MOODS.get(entity.branch, "#fff0a0")
            for side in (-0.5, 0.5):
                edge = pygame.Vector2(40, 0).rotate(entity.heading + side * entity.view)
                pygame.draw.line(screen, colour, at, at + edge)
            screen.blit(font.render(entity.branch or "", True, colour), at - (20, 28))
    screen.blit(font.render(f"{news(sim, thief)}      {HELP}", True, "white"), (32, 8))


def main():
    pygame.init()
    font, clock, seed = pygame.Font(size=22), pygame.Clock(), 0
    sim, thief = start(seed)
    screen = pygame.display.set_mode(sim.size)
    while not pygame.event.peek(pygame.QUIT):
        if any(event.key == pygame.K_r for event in pygame.event.get(pygame.KEYDOWN)):
            sim, thief = start(seed := seed + 1)
        pygame.event.get(exclude=(pygame.QUIT, pygame.KEYDOWN))
        update(sim, thief, pygame.key.get_pressed())
        draw(screen, font, sim, thief)
        pygame.display.flip()
        clock.tick(sim.rate)


if __name__ == "__main__":
    main()
