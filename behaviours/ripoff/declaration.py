"""Declares the pack `ripoff`: the columns, kinds and rules that its modules share."""

import math

from bt_ai.packs import Column, Overlay, Pack

from .. import steering

_NOWHERE = (math.nan, math.nan)

pack = Pack(
    "ripoff",
    doc="Tanks that steal canisters, and players who defend them.",
    requires=[steering.pack],
    columns=[
        Column("points", 10, "What destroying it scores.", body=True, minimum=0),
        Column("reload", 0.8, "Seconds between beams or shots.", body=True, minimum=0),
        Column("beam_range", 36.0, "How far its beam reaches.", body=True, minimum=0),
        Column(
            "keeps_right", False, "It turns right to go straight back.", body=True, is_added=True
        ),
        Column("assigned", 0, "The canister that it is to fetch.", entity=True),
        Column("claimed", 0, "The canister that it alone may hitch.", entity=True),
        Column("towing", 0, "The canister on its tail.", entity=True),
        Column("exit_point", _NOWHERE, "Where it will leave."),
        Column("start_point", _NOWHERE, "Where a player comes back."),
        Column("returns_at", 0.0, "When a player who is offstage comes back."),
        Column("fired_at", -math.inf, "When it last fired."),
        Column("beam", 0.0, "The length of its beam, while that is lit."),
        Column("wants", 0, "The canister that it asks to claim.", entity=True, lasts="thought"),
        Column("hitching", False, "It asks to hitch its claim.", lasts="thought"),
        Column("beaming", False, "It asks to fire its beam.", lasts="thought"),
        Column("shooting", False, "It asks to fire a shot.", lasts="thought"),
    ],
    rules={
        "waves": [],
        "wave_size": 3,
        "wave_pause": 1.5,
        "round_bonus": 10,
        "round_speedup": 0.12,
        "tow_length": 22,
        "beam_time": 0.15,
        "shot_speed": 420,
        "shot_time": 0.6,
        "offstage_time": 2.0,
    },
    shapes={
        "wedge": (((1.3, 0), (-1, 1), (-1, -1), (1.3, 0)), ((-1, 0), (0.3, 0))),
        "claw": (
            ((1.2, 0.5), (0, 1), (-1, 0.5), (-1, -0.5), (0, -1), (1.2, -0.5), (0.1, 0), (1.2, 0.5)),
        ),
        "dart": (
            ((1.5, 0), (-0.2, 0.5), (-1, 1.1), (-0.7, 0), (-1, -1.1), (-0.2, -0.5), (1.5, 0)),
        ),
        "crab": (
            ((1.2, 0.9), (-1, 0.9), (-0.4, 0), (-1, -0.9), (1.2, -0.9)),
            ((0, 0.9), (1, 0), (0, -0.9)),
        ),
        "kite": (((1.5, 0), (-0.3, 1), (-1, 0), (-0.3, -1), (1.5, 0), (-1, 0)),),
        "fork": (((1.4, 0.8), (-1, 0.8), (0, 0), (-1, -0.8), (1.4, -0.8)), ((0, 0), (1.6, 0))),
        "turret": (
            ((0.8, 0.9), (-1, 0.9), (-1, -0.9), (0.8, -0.9), (0.8, 0.9)),
            ((-0.4, 0.45), (1.6, 0), (-0.4, -0.45), (-0.4, 0.45)),
        ),
    },
    overlays=[
        Overlay("beam", "ray", "beam", colour="#ff5566", always=True),
        Overlay("tow bar", "link", "towing", colour="#ffd75e", always=True),
        Overlay("assigned", "link", "assigned", colour="#5a6480"),
        Overlay("exit", "mark", "exit_point", kind="tank"),
    ],
    playable=["player"],
    only_for={"tank": ["assigned", "spare", "exit_point", "hitch"], "player": ["start_point"]},
)
pack.kind("canister", shape="triangle", colour="#ffd75e", radius=8)
pack.kind("shot", shape="dash", colour="#ffffff", radius=2)
pack.kind("tank", shape="wedge", radius=10)
pack.kind("player", shape="turret", radius=11)
