"""The aliens of Hive Assault, after Dale Webster's "The Aliens in Hive Assault" (2001)."""

from . import clinging, combat, crawling, dormancy, jumping
from .declaration import pack

__all__ = ["pack"]

# In one place, because their order matters and they come from five files.
pack.systems += [
    ("start", clinging.refuse_other_walls),
    ("start", dormancy.check_roost_tiles),
    ("start", combat.check_keyboard_targets),
    ("start", combat.take_places),
    ("prepare", clinging.dig),
    ("prepare", clinging.leave_rock),
    ("prepare", combat.greet_newcomers),
    ("steering", combat.obey_pilots),
    ("steering", dormancy.drift),
    ("steering", clinging.snap),
    ("steering", jumping.fly),
    ("motion", crawling.move_along_surfaces),
    ("motion", jumping.land),
    ("rules", combat.die_and_respawn),
]
