# For type checkers. As imports in __init__.py, these would make PyInstaller ship all of bt-ai.
from py_trees.common import Status as Status

from bt_ai.capture.recorder import Recorder as Recorder
from bt_ai.capture.recorder import record as record
from bt_ai.declarations.explained import Explained as Explained
from bt_ai.declarations.leaves import action as action
from bt_ai.declarations.leaves import array_form as array_form
from bt_ai.declarations.leaves import condition as condition
from bt_ai.declarations.leaves import sense as sense
from bt_ai.declarations.types import Kind as Kind
from bt_ai.declarations.types import Point as Point
from bt_ai.errors import Error as Error
from bt_ai.errors import SnapshotError as SnapshotError
from bt_ai.errors import TickError as TickError
from bt_ai.errors import UsageError as UsageError
from bt_ai.events import Event as Event
from bt_ai.language.diagnostics import LoadError as LoadError
from bt_ai.level.level import Level as Level
from bt_ai.link.serving import Link as Link
from bt_ai.link.serving import serve as serve
from bt_ai.runtime.brain import Brain as Brain
from bt_ai.runtime.brain import Tree as Tree
from bt_ai.runtime.brain import load as load
from bt_ai.runtime.brain import loads as loads
from bt_ai.runtime.group import Group as Group
from bt_ai.simulation.entity import Entity as Entity
from bt_ai.simulation.simulation import Simulation as Simulation

__version__: str
