"""Declares the pack `hive`: the columns, kinds and rules that its modules share."""

import functools
import math

from bt_ai.packs import Column, Overlay, Pack

from .. import steering

NOWHERE = (math.nan, math.nan)
NO_WALL = -1

_added = functools.partial(Column, body=True, minimum=0, is_added=True)

_ONE_CHAMBER = """\
############
#..........#
#..........#
#..........#
#..........#
#..........#
#..........#
############
"""

pack = Pack(
    "hive",
    doc="A cave seen from the side, and bodies that cling to it, crawl, jump, bite and shoot.",
    requires=[steering.pack],
    columns=[
        Column("clings", False, "The cave's surfaces and gravity move it.", body=True),
        Column("upright", False, "It stands on its feet, and falls from overhangs.", body=True),
        Column("jump_speed", 420.0, "Units a second, at take-off.", body=True, minimum=0),
        Column("max_health", 100.0, "The damage that kills it.", body=True, minimum=0),
        Column("respawn_time", 0.0, "Seconds for which it stays dead.", body=True, minimum=0),
        _added(
            "surface_gap", 0.0, "It keeps this far along a surface from others that have a gap."
        ),
        _added(
            "roost_tiles",
            0,
            "Letters of the map. Asleep, it goes by air to one such tile and clings beside it.",
            word=True,
        ),
        _added(
            "call_earshot",
            0.0,
            "With `roost_tiles`: asleep, it obeys a rally within this distance.",
        ),
        Column("foothold", NO_WALL, "The wall that it clings to, or -1."),
        Column("foothold_share", 0.0, "How far along that wall it is, from 0 to 1."),
        Column("held_at", NOWHERE, "Where the cave last put it."),
        Column("surface_normal", (0.0, 0.0), "Straight out from the surface that it clings to."),
        Column("crawl_way", 1.0, "1 if it faces the way that its wall runs, or else -1."),
        Column("headway", 0.0, "The ground that it has gained since it last got anywhere."),
        Column("stuck_time", 0.0, "Seconds of crawling since then."),
        Column("airborne", False, "It has jumped or fallen, and not yet landed."),
        Column("roost", NOWHERE, "Where it drifts while dormant."),
        Column("has_woken", False, "It has been awake, or has roosted, since it last set out."),
        Column("health", math.nan, "What is left of its `max_health`."),
        Column("birthplace", NOWHERE, "Where it first appeared."),
        Column("respawns_at", math.inf, "When one who is dead comes back."),
        Column("tracer", (0.0, 0.0), "From it to what it has just shot."),
        Column("gunned_at", -math.inf, "When it last shot."),
        Column("crawl_pull", (0.0, 0.0), "The direction of its goal.", lasts="thought"),
        Column("crawl_speed", 0.0, "A fraction of `max_speed`.", lasts="thought"),
        Column("crawl_tangent", 0.0, "The weight of going straight on.", lasts="thought"),
        Column("crawl_gap", 0.0, "The room that it wants on its surface.", lasts="thought"),
        Column("crawl_jitter", 0.0, "How much chance there is in its pace.", lasts="thought"),
        Column("take_off", (0.0, 0.0), "The velocity of the jump asked for.", lasts="tick"),
        Column("snap_rays", 0, "The rays with which it asks to find a surface.", lasts="tick"),
        Column("wounds", 0.0, "The damage done to it in this tick.", lasts="tick"),
    ],
    rules={
        "cave": _ONE_CHAMBER,
        "gravity": 500,
        "drift_speed": 160,
        "keyboard_targets": "alien",
    },
    shapes={
        "bug": (
            ((1.6, 0), (0.2, 0.55), (-0.8, 0), (0.2, -0.55), (1.6, 0)),
            ((0.2, 0.55), (-0.9, 1)),
            ((0.2, -0.55), (-0.9, -1)),
            ((-0.8, 0), (-1.6, 0)),
        ),
        "trooper": (
            ((0.55, 0), (0.8, 0.25), (1.1, 0), (0.8, -0.25), (0.55, 0), (-0.25, 0), (-1, 0.45)),
            ((-0.25, 0), (-1, -0.45)),
            ((0.05, -0.6), (0.4, 0), (0.05, 0.6)),
        ),
        "crowned": (
            ((-0.6, 0.8), (0.9, 0.9), (0.3, 0.4), (1.2, 0), (0.3, -0.4), (0.9, -0.9), (-0.6, -0.8)),
            ((-1, 1.2), (-0.6, 0.8), (-0.6, -0.8), (-1, -1.2)),
            ((-1, 0.5), (-0.6, 0), (-1, -0.5)),
        ),
    },
    overlays=[
        Overlay("rock", "field", "rock", colour="#161c36", always=True, scale=255),
        Overlay("tracer", "vector", "tracer", colour="#ffd75e", always=True),
        Overlay("surface normal", "vector", "surface_normal", colour="#4f7dff", scale=24),
        Overlay("goal", "vector", "crawl_pull", colour="#f0f3ff", scale=36),
        Overlay("fellows", "ring", "fellow_radius", kind="alien"),
        Overlay("jump range", "ring", "jump_range", kind="alien", colour="#5df2c6"),
        Overlay("roost", "mark", "roost", kind="alien"),
    ],
    playable=["marine"],
    needs_body={
        "clings": ["crawl", "crawl_away", "crawl_by_keys", "jostle", "jump", "snap_to_surface"]
    },
)
pack.kind("alien", shape="bug", radius=6)
pack.kind("marine", shape="trooper", radius=12)
pack.kind("queen", shape="crowned", radius=20)
