"""The navigation pack's columns, overlays and kind."""

import math

from bt_ai.packs import Column, Overlay, Pack

from .. import steering

DOOR = "door"
NOWHERE = (math.nan, math.nan)

pack = Pack(
    "navigation",
    doc="Finding the way among walls, obstacles, doors and other bodies.",
    yields_kinds=True,
    requires=[steering.pack],
    columns=[
        Column("collides", False, "Bodies that have it push each other apart.", body=True),
        Column("opens_doors", False, "It opens the unlocked doors on its way.", body=True),
        Column("open", False, "Of a door: it lets everything through.", body=True),
        Column("locked", False, "Of a door: it cannot be opened.", body=True),
        Column(
            "door_form",
            0,
            "How a door lies: 1 along x, 2 along y, 3 a block; 0 not yet known.",
            fitted=True,
        ),
        Column("door_closing", False, "A door that will close as soon as nobody is in it."),
        Column("door_requests", 0, "What has been asked of a door, as bits.", lasts="tick"),
        Column("routing", False, "It is walking a route.", lasts="thought"),
        Column("just_routed", False, "It was steered along it in this tick.", lasts="tick"),
        Column("swerve", 0.0, "How far right of its route it steps, to pass others."),
        Column("route_goal", NOWHERE, "Where its route ends."),
        Column("route_corner", NOWHERE, "The point that it walks at; nowhere if that is the goal."),
        Column("route_due", 0, "The tick at which it next looks for a better corner."),
        Column("patrol_point", 0, "Which point of its patrol it is making for."),
        Column("patrol_path", 0, "A number that stands for that patrol's path."),
        Column("former_patrol", (0.0, 0.0), "The same two, for the patrol that it had before."),
        Column("teleport_to", NOWHERE, "Where it is being sent.", lasts="tick"),
        Column("teleport_by", 0, "Who is sending it.", entity=True, lasts="tick"),
        Column("headway_at", NOWHERE, "Where it last made headway."),
        Column("stalled_for", 0.0, "The seconds for which it has tried to get on from there."),
    ],
    shapes={"doorway": (((-1, -0.25), (-1, 0.25)), ((1, -0.25), (1, 0.25)))},
    overlays=[
        Overlay("route", "segments", "navigation.routes", colour="#2f6f66", always=True),
        Overlay(
            "closed door", "segments", "navigation.shut_outlines", colour="#e0a050", always=True
        ),
        Overlay(
            "locked door", "segments", "navigation.locked_outlines", colour="#ff4d5e", always=True
        ),
    ],
)
pack.kind(DOOR, shape="doorway", colour="#e0a050", radius=0, coasts=False)
