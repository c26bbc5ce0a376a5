"""What a guard can sense and do. When to do it is decided in guard.yaml."""

import bt_ai
from pygame.math import clamp

import level


@bt_ai.condition
def sees_thief(guard, within: float) -> bool:
    """The thief is ahead, this near in pixels, and not behind a wall."""
    thief = guard.thief.position
    return (
        guard.position.distance_to(thief) < within
        and abs(guard.angle_to(thief)) < guard.FIELD_OF_VIEW / 2
        and level.sight(guard.position, thief) == thief
    )


@bt_ai.condition
def hears_thief(guard, within: float) -> bool:
    """The thief is running, this near in pixels. Walls do not matter."""
    return guard.thief.noisy and guard.position.distance_to(guard.thief.position) < within


@bt_ai.sense
def thief_position(guard) -> bt_ai.Point:
    """A copy, since the sprite's own vector would go on moving on the blackboard."""
    return tuple(guard.thief.position)


@bt_ai.action
def go_to(guard, place: bt_ai.Point, speed: float, brain):
    """Walk round the walls, in pixels a second. Runs until the guard is there."""
    if guard.position.distance_to(place) < 1:
        return bt_ai.Status.SUCCESS
    stop, turn = level.next_stop(guard.position, place), 540 * brain.dt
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
