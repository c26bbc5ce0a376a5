"""What a guard can sense and do. When to do it is decided in guard.yaml."""

import bt_ai
from pygame.math import clamp

from level import LEVEL


@bt_ai.condition
def sees_thief(guard, within: float, brain) -> bool:
    """The thief is ahead, this near in pixels, and not behind a wall."""
    thief = guard.thief.position
    brain.draw.cone(guard.position, guard.heading, guard.FIELD_OF_VIEW, within)
    return (
        guard.position.distance_to(thief) < within
        and abs(guard.angle_to(thief)) < guard.FIELD_OF_VIEW / 2
        and LEVEL.clear_line(guard.position, thief)
    )


@bt_ai.sense
def thief_position(guard) -> bt_ai.Point:
    return guard.thief.position


@bt_ai.action
def go_to(guard, place: bt_ai.Point, speed: float, brain):
    """Walk round the walls, in pixels a second. Runs until the guard is there."""
    way = LEVEL.path(guard.position, place, radius=guard.radius)
    if way is None:
        return bt_ai.Explained(False, "there is no way")
    brain.draw.path(way)
    stop = next((point for point in way if guard.position.distance_to(point) > 0.1), None)
    if stop is None:
        return bt_ai.Status.SUCCESS
    turn = 540 * brain.dt
    guard.heading += clamp(guard.angle_to(stop), -turn, turn)
    guard.position.move_towards_ip(stop, speed * brain.dt)
    return bt_ai.Status.RUNNING


@bt_ai.action
def look_around(guard, brain, angle: float = 60):
    """Turn this many degrees to each side and back, then succeed."""
    for turn in (-angle, 2 * angle, -angle):
        while turn:
            step = clamp(turn, -120 * brain.dt, 120 * brain.dt)
            guard.heading += step
            turn -= step
            yield
