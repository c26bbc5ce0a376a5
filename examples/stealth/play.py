"""Steal the jewel and get back to the door. Run with: python play.py"""

import json
from pathlib import Path

import bt_ai
import pygame

import level
from game import Game
from level import LEVEL

SAVED = Path("stealth-save.json")
HELP = "Arrows: sneak   Shift: run   F5: save   F9: load   R: restart   F12: report a bug"
MOODS = {"chase": "#ff5050", "investigate": "#ffb030", "answer the alarm": "#ff8040"}


def lit_area(guard, reach):
    """The corners of what its torch lights."""
    near = guard.rect.inflate(2 * reach, 2 * reach)
    walls, corners = near.collideobjectsall(level.WALLS), [guard.position]
    for step in range(-15, 16):
        angle = guard.heading + guard.FIELD_OF_VIEW * step / 30
        end = guard.position + pygame.Vector2(reach, 0).rotate(angle)
        hits = [cut[0] for wall in walls if (cut := wall.clipline(guard.position, end))]
        corners.append(min([end, *hits], key=guard.position.distance_to))
    return corners


def draw(screen, font, game):
    screen.fill("#301820" if game.brains.shared["alarms"] else "#141824")
    light = pygame.Surface(LEVEL.size, pygame.SRCALPHA)
    for brain in game.brains:
        colour = MOODS.get(brain.branch, "#fff0a0") + "50"
        pygame.draw.polygon(light, colour, lit_area(brain.agent, brain.params["view_range"]))
    screen.blit(light)
    for wall in level.WALLS:
        screen.fill("#3c4660", wall)
    pygame.draw.circle(screen, "#5ee0a0", level.find("@"), 18, width=2)
    game.people.draw(screen)
    jewel = game.thief.position if game.has_jewel else level.find("$")
    pygame.draw.circle(screen, "#ffd740", jewel, 7)
    for brain in game.brains:
        label = font.render(brain.branch or "", True, "white")
        screen.blit(label, label.get_rect(midbottom=brain.agent.rect.midtop))
    news = game.ending or ("Back to the door!" if game.has_jewel else "Steal the jewel.")
    screen.blit(font.render(f"{news}        {HELP}", True, "white"), (level.TILE, 13))


def main():
    pygame.init()
    screen = pygame.display.set_mode(LEVEL.size)
    font, clock, game = pygame.Font(size=22), pygame.Clock(), Game()
    start = game.save()
    world = {"size": LEVEL.size, "walls": LEVEL.walls, "others": [game.thief]}
    recorder = bt_ai.record(game.brains, last="30s", on_error="crash.btr", **world)
    link = bt_ai.serve(game.brains, while_paused=pygame.event.pump, **world)
    print(f"To debug the guards: bt-ai debug --attach {link.port}", flush=True)
    while not pygame.event.peek(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            key = event.key if event.type == pygame.KEYDOWN else None
            if key == pygame.K_F5:
                SAVED.write_text(json.dumps(game.save()), encoding="utf-8")
            elif key == pygame.K_F9 and SAVED.exists():
                game.load(json.loads(SAVED.read_text(encoding="utf-8")))
            elif key == pygame.K_r:
                game.load(start)
            elif key == pygame.K_F12:
                recorder.save("bug.btr")
        held = pygame.key.get_pressed()
        across = held[pygame.K_RIGHT] - held[pygame.K_LEFT]
        down = held[pygame.K_DOWN] - held[pygame.K_UP]
        dt = min(clock.tick(60) / 1000, 0.05)  # a pause must not become one long step
        game.update(dt, (across, down), held[pygame.K_LSHIFT] or held[pygame.K_RSHIFT])
        draw(screen, font, game)
        pygame.display.flip()


if __name__ == "__main__":
    main()
