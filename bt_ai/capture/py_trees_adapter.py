"""Records the ticks of a hand-written py_trees tree, which knows nothing of bt-ai.

Visitors fire only through BehaviourTree.tick, but every way of ticking goes through the root's own
`tick`, so that is what is wrapped.
"""

from __future__ import annotations

import threading
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.decorators import EternalGuard
from py_trees.trees import BehaviourTree

from bt_ai.capture import py_trees_specs
from bt_ai.capture.py_trees_blackboard import GlobalBlackboard, expanded, key_users
from bt_ai.capture.target import Forcible, Values
from bt_ai.capture.tree_adapter import (
    Ticked,
    TickNews,
    TickPath,
    TickSamples,
    TreeAdapter,
    TreeInfo,
)
from bt_ai.errors import UsageError
from bt_ai.frames.frame import ArchetypeInfo, Failure
from bt_ai.runtime import trace
from bt_ai.runtime.trace import Trace, note_slot

_OUTCOMES = {
    Status.RUNNING: trace.RUNNING,
    Status.SUCCESS: trace.SUCCESS,
    Status.FAILURE: trace.FAILURE,
    Status.INVALID: trace.FAILURE,
}
CANNOT_FORCE = "A hand-written node may rely on its own initialise(), so its result is not forced."
_NOTE_CHARACTERS = 300
Tick = Callable[[], Iterator[Behaviour]]


class _Wrapping:
    """A node's `tick`, replaced on that instance alone."""

    def __init__(self, node: Behaviour, wrap: Callable[[Behaviour, Tick], Iterator[Behaviour]]):
        self.node, self._before, own = node, vars(node).get("tick"), node.tick
        self._is_on = True
        self._tick = vars(node)["tick"] = lambda: wrap(node, own) if self._is_on else own()

    def undo(self) -> None:
        self._is_on = False  # enough, if something else has wrapped it since
        if vars(self.node).get("tick") is self._tick:
            if self._before is None:
                del vars(self.node)["tick"]
            else:
                vars(self.node)["tick"] = self._before


class PyTreesAdapter(TreeAdapter):
    """The TreeAdapter for a hand-written tree, which records ticks through its root's `tick`."""

    def __init__(
        self,
        id: int,
        tree: BehaviourTree | Behaviour,
        owner: object,
        ticked: Ticked,
    ) -> None:
        super().__init__(id, owner, ticked)
        self._tree = tree
        self._watching: _Wrapping | None = None
        self._rewrapping = threading.Lock()
        self._is_hooked = False
        self._nodes: list[Behaviour] = []
        self._info: TreeInfo | None = None
        self._steps: list[tuple[Behaviour, Status | None]] = []
        """None is an interruption."""
        self._path: TickPath | None = None
        self._seen: dict[int, Any] = {}
        self._running: dict[int, Behaviour] = {}
        self._error: Exception | None = None

    @property
    def ticks(self) -> int:
        if not isinstance(self._tree, BehaviourTree):
            return 0
        return self._tree.count + bool(self._steps)  # it counts a tick only after we see it

    @property
    def _root(self) -> Behaviour:
        return self._tree.root if isinstance(self._tree, BehaviourTree) else self._tree

    def tree(self) -> TreeInfo:
        return self._info or self._read_tree()

    def _read_tree(self) -> TreeInfo:
        self._nodes, shape = py_trees_specs.walk(self._root)
        if self._info is None or self._info.key != shape:
            specs = py_trees_specs.specs_of(self._nodes, shape)
            archetype = ArchetypeInfo(
                specs[0].name, specs[0].name, nodes=specs, key_users=key_users(self._nodes)
            )
            self._info = TreeInfo(shape, archetype, py_trees_specs.sources_of(specs))
        return self._info

    def hook(self) -> None:
        tree = self._tree
        if isinstance(tree, BehaviourTree) and not self._is_hooked:
            # A new list, since the game's thread may be going through the old one.
            tree.pre_tick_handlers = [*tree.pre_tick_handlers, self._follow_root]
        self._is_hooked = True
        self._follow_root()

    def unhook(self) -> None:
        self._is_hooked = False
        if isinstance(tree := self._tree, BehaviourTree):
            tree.pre_tick_handlers = [h for h in tree.pre_tick_handlers if h != self._follow_root]
        self._follow_root()

    def _follow_root(self, tree: BehaviourTree | None = None) -> None:
        with self._rewrapping:
            if self._watching and (self._watching.node is not self._root or not self._is_hooked):
                self._watching.undo()
                self._watching = None
            if self._is_hooked and not self._watching:
                self._watching = _Wrapping(self._root, self._watched)

    def _watched(self, root: Behaviour, own: Tick) -> Iterator[Behaviour]:
        steps: list[tuple[Behaviour, Status | None]] = []
        running, self._error = self._running, None
        if not self._steps:
            running.update((id(n), n) for n in root.iterate() if n.status is Status.RUNNING)
        try:
            for node in own():
                # py_trees tells nobody of an interruption: it shows only in the node's status.
                for key in [key for key, n in running.items() if n.status is Status.INVALID]:
                    steps.append((running.pop(key), None))
                steps.append((node, node.status))
                if node.status is Status.RUNNING:
                    running[id(node)] = node
                else:
                    running.pop(id(node), None)
                yield node
        except Exception as error:
            self._error = error
            self._finish(steps)
            raise
        except GeneratorExit:  # a parent, or the game, has seen all that it wants
            self._finish(steps)
            raise
        self._finish(steps)

    def _finish(self, steps: list[tuple[Behaviour, Status | None]]) -> None:
        self._steps = steps
        self._hook(None)

    def sample(self, tick: int, samples: TickSamples) -> TickNews | None:
        try:
            news = self._read_tick()
            self.sampled_at = tick
            self.add_again(samples)
        except Exception as error:  # the tree or its values may be odd in any way
            return TickNews(error=error)
        return news

    def add_again(self, samples: TickSamples) -> None:
        values = {key: expanded(value) for key, value in self.live_blackboard().live.items()}
        samples.add(self.id, self.sampled_at, self.last_path(), self._seen, values)

    def last_path(self) -> TickPath:
        return self._path or TickPath(self.tree())

    def _read_tick(self) -> TickNews | None:
        tree = self._read_tree()
        specs = tree.archetype.nodes
        indices = {id(node): index for index, node in enumerate(self._nodes)}
        for key in self._running.keys() - indices.keys():
            del self._running[key]
        ticked = {id(node.parent) for node, status in self._steps if status is not None}
        steps, seen = [], {}
        for node, status in self._steps:
            index = indices.get(id(node))
            if index is None or (status is None and node.status is Status.RUNNING):
                continue  # taken out of the tree in this tick, or stopped and started again
            steps.append((index, trace.INTERRUPTED if status is None else _OUTCOMES[status]))
            if status and (note := _note(node, status, specs[index].type, id(node) in ticked)):
                seen[note_slot(index)] = note
        failure = None
        if (error := self._error) is not None:
            owners = (
                frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)
            )
            culprit = [0, *(indices[id(owner)] for owner in owners if id(owner) in indices)][-1]
            problem = f"{trace.RAISED} {type(error).__name__}: {error}"
            seen[note_slot(culprit)] = problem
            text = "".join(traceback.format_exception(error))
            failure, self._error = (
                Failure(f"{specs[culprit].name} {problem}", 0, culprit, text),
                None,
            )
        self._path = TickPath.of(tree, steps, Trace(0, steps).branch(specs))
        self._seen = seen
        return TickNews(failure=failure) if failure else None

    def live_blackboard(self) -> Values:
        clients = (client for node in self._nodes for client in node.blackboards)
        own = {key for client in clients for key in client.remappings.values()}
        return Values(GlobalBlackboard(None if self.is_alone else own), {})

    def force(self, what: Forcible, result: Status | None) -> None:
        raise UsageError(CANNOT_FORCE)


def _note(node: Behaviour, status: Status, type: str, ticked_a_child: bool) -> str:
    if status is Status.INVALID and not node.children:
        return "its update() gave no Status, which py_trees takes as INVALID"
    if isinstance(node, EternalGuard):
        return "" if ticked_a_child else "its condition did not hold"
    # Our own account of a stock composite says more than its feedback does.
    if type == "behaviour" and node.feedback_message:
        return f'"{str(node.feedback_message)[:_NOTE_CHARACTERS]}"'
    return ""
