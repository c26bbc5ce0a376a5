"""Declares the pack `flocking`: the columns, kinds and rules that its modules share."""

from bt_ai.packs import Column, Overlay, Pack

from .. import steering

_ZERO = (0.0, 0.0)

pack = Pack(
    "flocking",
    doc="Flocks, herds and schools. Its urges are averaged by weight with the steering moves.",
    requires=[steering.pack],
    columns=[
        Column("separation_urge", _ZERO, "The velocity that `separate` asks for.", lasts="thought"),
        Column("alignment_urge", _ZERO, "The velocity that `align` asks for.", lasts="thought"),
        Column("cohesion_urge", _ZERO, "The velocity that `cohere` asks for.", lasts="thought"),
        Column("field_urge", _ZERO, "The sum of what `feel_fields` asks for.", lasts="thought"),
        Column("budgeted", False, "It serves its urges by priority.", lasts="thought"),
        Column("budget_left", 0.0, "The acceleration not yet given out.", lasts="tick"),
        Column("budget_granted", _ZERO, "The acceleration given out.", lasts="thought"),
        Column("in_obstacle", False, "It touches an obstacle."),
    ],
    rules={"measured_kind": "", "measured_radius": 50.0, "spawn_clearance": 0.0},
    shapes={
        "hawk": (
            ((1.2, 0), (0.3, 0.3), (-0.3, 1.5), (-0.3, 0.25), (-1.2, 0.4), (-1.2, 0)),
            ((1.2, 0), (0.3, -0.3), (-0.3, -1.5), (-0.3, -0.25), (-1.2, -0.4), (-1.2, 0)),
        )
    },
    overlays=[
        Overlay("view", "ring", "view_radius", colour="#5a6480", arc="view_angle"),
        Overlay("force fields", "vector", "field_urge", colour="#ffa94d", scale=0.3),
        Overlay("separation", "vector", "separation_urge", colour="#ff6b81", scale=0.3),
        Overlay("alignment", "vector", "alignment_urge", colour="#5cd0ff", scale=0.3),
        Overlay("cohesion", "vector", "cohesion_urge", colour="#7dff9b", scale=0.3),
    ],
)
