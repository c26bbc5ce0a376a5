"""Ordinary pygame sprites, which know nothing of behaviour trees."""

import pygame
from pygame import Vector2

import level


class Person(pygame.sprite.Sprite):
    radius = 12

    def __init__(self, position, colour):
        super().__init__()
        self.position = Vector2(position)
        self.heading = 0.0
        self.image = pygame.Surface((24, 24), pygame.SRCALPHA)
        pygame.draw.circle(self.image, colour, (12, 12), self.radius)

    @property
    def rect(self):
        return self.image.get_rect(center=self.position)

    def angle_to(self, place):
        """How far it must turn to face a place, from -180 to 180 degrees."""
        return ((Vector2(place) - self.position).as_polar()[1] - self.heading + 180) % 360 - 180


class Thief(Person):
    def __init__(self):
        super().__init__(level.find("@"), "#5ee0a0")

    def move(self, direction, running, dt):
        if any(direction):
            step = Vector2(direction).normalize() * (170 if running else 90) * dt
            self.heading = step.as_polar()[1]
            for part in ((step.x, 0), (0, step.y)):  # one axis at a time, to slide along walls
                if self.image.get_rect(center=self.position + part).collidelist(level.WALLS) < 0:
                    self.position += part


class Guard(Person):
    FIELD_OF_VIEW = 90

    def __init__(self, posts, thief):
        self.route = [level.find(letter) for letter in posts]
        super().__init__(self.route[0], "#e8e8f0")
        self.thief = thief
