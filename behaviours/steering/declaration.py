"""The steering pack's columns."""

from bt_ai.packs import Column, Overlay, Pack

pack = Pack(
    "steering",
    doc="Where things are, and how to move. Moves given in one tick are averaged by weight.",
    columns=[
        Column("wander_angle", 0.0, "How far off its heading a wanderer is aiming, in degrees."),
        Column("waypoint", 0, "Which point of its path it is making for; -1 past the last."),
    ],
    overlays=[Overlay("path", "segments", "steering.paths", colour="#2a4a58", always=True)],
)
