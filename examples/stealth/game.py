"""The rules of the game, with no window, so that tests can play it."""

from pathlib import Path

import bt_ai
import pygame

import level
from sprites import Guard, Thief

GUARD_FILE = Path(__file__).with_name("guard.yaml")
ROUTES = ("abcd", "efgh", "ji")
EARSHOT = 170


class Game:
    def __init__(self, guard_file=GUARD_FILE):
        tree = bt_ai.load(guard_file)
        self.thief = Thief()
        self.guards = [Guard(posts, self.thief) for posts in ROUTES]
        self.people = pygame.sprite.Group(self.thief, *self.guards)
        self.brains = bt_ai.Group(seed=1, engine="direct")
        for guard in self.guards:
            self.brains.add(tree, guard)
        self.has_jewel = False
        self.ending = None

    def update(self, dt, direction=(0, 0), running=False):
        self.brains.refresh()
        if self.ending:
            return
        self.thief.move(direction, running, dt)
        if running and any(direction):
            self.brains.send("noise", sender=self.thief, within=EARSHOT)
        self.brains.tick(dt)
        distance_to = self.thief.position.distance_to
        self.has_jewel |= distance_to(level.find("$")) < 24
        if any(distance_to(guard.position) < 22 for guard in self.guards):
            self.ending = "Caught!"
        elif self.has_jewel and distance_to(level.find("@")) < 24:
            self.ending = "You got away!"

    def save(self):
        """Plain data, ready for JSON."""
        return {
            "has_jewel": self.has_jewel,
            "ending": self.ending,
            "people": [[*person.position, person.heading] for person in self.people],
            "brains": self.brains.snapshot(encode=lambda thief: "thief"),
        }

    def load(self, saved):
        # Not strict, since guard.yaml may have been edited since.
        self.brains.restore(saved["brains"], decode=lambda name: self.thief, strict=False)
        for person, (x, y, heading) in zip(self.people, saved["people"], strict=True):
            person.position.update(x, y)
            person.heading = heading
        self.has_jewel, self.ending = saved["has_jewel"], saved["ending"]
