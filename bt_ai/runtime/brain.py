"""A tree running on any Python object, with no world."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping, MutableMapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai import limits
from bt_ai.errors import TickError, UsageError, raise_first
from bt_ai.events import Event
from bt_ai.files import file_stamps
from bt_ai.language.agent.reader import load_agent, load_agent_text
from bt_ai.language.agent.spec import AgentSpec, branch_indices
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.diagnostics import LoadError, suggest
from bt_ai.plain import Convert
from bt_ai.runtime import brain_saving, hot_reload
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.direct_engine import DirectInstance
from bt_ai.runtime.instance import TreeInstance
from bt_ai.runtime.messages import checked_name
from bt_ai.runtime.pen import Pen
from bt_ai.runtime.snapshots import spec_for
from bt_ai.runtime.standalone_host import StandaloneHost, SummedClock, check_dt
from bt_ai.runtime.state import Swap, carry_params, trying_params
from bt_ai.runtime.state_transfer import prepare_swap
from bt_ai.runtime.why import why_named

ENGINES: dict[str, type[TreeInstance]] = {"py_trees": TreeInstance, "direct": DirectInstance}
_IN_TICK = "cannot be called from a leaf. Call it between ticks."
_CLOSED = "cannot be called on a brain that has been closed. Make a new one."


def checked_engine(name: str) -> str:
    if name not in ENGINES:
        fix = "The crowd engine needs a Simulation." if name == "crowd" else suggest(name, ENGINES)
        raise UsageError(f"a Brain has no engine '{name}'. {fix}".strip())
    return name


def load(
    path: str | Path,
    *,
    leaves: Iterable[Any] = (),
    allow_python: bool = True,
    setup: Mapping[str, Any] | None = None,
) -> Tree:
    """Load an agent file. Raises LoadError, with every fault that the file has.

    `leaves` are decorated functions, modules or classes that hold them, and py_trees Behaviour
    classes. With `allow_python=False`, a file that `uses` a Python file is refused. `setup` holds
    keywords for the `setup` of its Behaviours.
    """
    options = load_options(leaves, allow_python, setup)
    return Tree(load_agent(path, options), lambda: load_agent(path, options))


def loads(
    text: str,
    *,
    leaves: Iterable[Any] = (),
    name: str = "<string>",
    allow_python: bool = True,
    setup: Mapping[str, Any] | None = None,
) -> Tree:
    """As `load`, from text. Messages call it `name`, and files that it names lie beside that."""
    read = partial(load_agent_text, text, name, load_options(leaves, allow_python, setup))
    return Tree(read(), read)


def load_options(
    leaves: Any, allow_python: bool, setup: Mapping[str, Any] | None = None
) -> LoadOptions:
    offered = tuple(leaves) if isinstance(leaves, Iterable) else (leaves,)
    return LoadOptions(offered, allow_python, dict(setup or {}))


class Tree:
    """A loaded agent file, from which any number of brains can be made."""

    def __init__(self, spec: AgentSpec, read: Callable[[], AgentSpec] | None = None) -> None:
        self._program, self._read = CompiledTree(spec), read
        self._stamps = file_stamps([*spec.sources, *spec.python_files])
        self._brains: WeakKeyDictionary[Brain, None] = WeakKeyDictionary()
        self._is_behind = False
        """Whether its files have changed since it last took them."""
        self.error: LoadError | TickError | None = None
        """What went wrong when `refresh` last read the files, if anything."""

    def __repr__(self) -> str:
        return f"<Tree {self.name}>"

    def refresh(self) -> bool:
        """Hot reload, cheap enough for every frame: if a file has changed, reload all its brains.

        A broken save is logged and kept in `error`, and the old tree runs on. So is one whose
        Behaviours cannot be made. If only a leaf's clean-up raises, the new tree is taken.
        """
        return hot_reload.refresh([self])

    @property
    def name(self) -> str:
        return self._program.spec.name

    def brain(
        self,
        agent: Any = None,
        *,
        seed: int = 0,
        params: Mapping[str, Any] | None = None,
        shared: MutableMapping[str, Any] | None = None,
        engine: str = "py_trees",
    ) -> Brain:
        """A brain for one agent. For agents that work together, use a Group instead."""
        return Brain(self, agent, seed, params or {}, {} if shared is None else shared, engine)


class Brain:
    """One agent's running tree. Made by `Tree.brain`; a leaf gets it by naming a `brain` param."""

    __slots__ = ("__dict__", "__weakref__", "_host", "_instance", "_refusal")

    def __init__(
        self,
        tree: Tree,
        agent: Any,
        seed: int,
        params: Mapping[str, Any],
        shared: MutableMapping[str, Any],
        engine: str = "py_trees",
        host: StandaloneHost | None = None,
    ) -> None:
        spec = tree._program.spec
        for name in params.keys() - spec.params.keys():
            raise UsageError(f"'{spec.name}' has no param '{name}'. {suggest(name, spec.params)}")
        host = self._host = host or StandaloneHost(SummedClock(int(seed)), shared)
        host.params.update(_copy_of(spec.params), **params)
        host.overridden = set(params)
        self._declare_shared(spec)
        self._refusal = ""
        """Why it cannot be ticked, stopped or saved just now, if it cannot."""
        blackboard, make = _copy_of(spec.blackboard), ENGINES[checked_engine(engine)]
        self._instance = make(tree._program, host, agent, host.id, blackboard, self)
        host.adopt(self._instance)
        if self._instance.build_errors:
            self._instance.shut_down()
            raise_first(self._instance.build_errors)
        self._tree, tree._brains[self] = tree, None

    def __repr__(self) -> str:
        return f"<Brain {self._tree.name} at tick {self.ticks}: {self.branch}>"

    def __reduce__(self) -> Any:
        raise TypeError("a Brain cannot be pickled or copied. Use snapshot() and restore().")

    def tick(self, dt: float = 1 / 60) -> Status:
        """Tick the tree once. `dt` is the seconds since the previous tick. Raises TickError."""
        if self._refusal or not 0 <= dt <= limits.TICK_SECONDS:
            check_dt(dt)
            self._between_ticks("tick")
        host = self._host
        host.clock.advance(dt)
        if host.posted:
            host.deliver()
        self._refusal = _IN_TICK
        try:
            status = self._instance.tick()
        finally:
            self._refusal = ""
            errors = host.settle() if host.writes or host.additions else None
            for watcher in host.watchers and tuple(host.watchers):  # a thread may add one
                watcher(self)
        if errors:
            raise_first(errors)
        return status

    def send(self, name: str, value: Any = None, sender: Any = None) -> None:
        """Put a message into this agent's inbox, for its next tick."""
        self._host.post_from_outside(checked_name(name), value, sender)

    @property
    def agent(self) -> Any:
        return self._instance.agent

    @property
    def blackboard(self) -> MutableMapping[str, Any]:
        return self._instance.blackboard

    @property
    def params(self) -> MutableMapping[str, Any]:
        return self._host.params

    @property
    def shared(self) -> MutableMapping[str, Any]:
        return self._host.shared

    @cached_property
    def draw(self) -> Pen:
        """For leaves: `line`, `path`, `circle`, `cone` and `text`, which the debugger shows."""
        return Pen()

    @property
    def events(self) -> list[Event]:
        """The latest events, oldest first. Clear it to see only new ones."""
        return self._host.events

    @property
    def ticks(self) -> int:
        """How many times it has been ticked."""
        return self._host.clock.tick

    @property
    def time(self) -> float:
        return self._host.clock.time

    @property
    def dt(self) -> float:
        return self._host.clock.dt

    @property
    def root(self) -> Behaviour:
        return self._instance.shown_root()

    @property
    def active(self) -> list[str]:
        """The names of the nodes left RUNNING, in tree order."""
        nodes = self._instance.program.spec.nodes
        return [nodes[index].name for index in self._instance.running()]

    @property
    def branch(self) -> str | None:
        """The name of the branch that ran or succeeded in the last tick."""
        nodes, place = self._instance.program.spec.nodes, self._instance.branch
        return nodes[branch_indices(nodes)[place]].name if place >= 0 else None

    def why(self, node: str | None = None) -> str:
        """Why a node ran, failed or was not reached in the last tick; or each branch, if none."""
        return why_named(self._instance.program.spec.nodes, self._instance.trace, node)

    def random(self) -> float:
        """For leaves: a number in [0, 1) that is the same whenever the run is repeated."""
        return self._instance.random()

    def emit(self, name: str, **data: Any) -> None:
        self._host.emit(self._instance, self._instance.node, name, data)

    def stop(self) -> None:
        """Interrupt whatever is running, as when the agent dies. The next tick starts afresh."""
        if self._refusal is _CLOSED:
            return
        self._between_ticks("stop")
        try:
            self._instance.stop()
        finally:
            self._host.stopped()
            errors = self._host.settle()
        raise_first(errors)

    def close(self) -> None:
        """Stop it for good, and call `shutdown` on its py_trees Behaviours."""
        if self._refusal is _CLOSED:
            return
        self._between_ticks("close")
        try:
            self.stop()
        finally:
            self._refusal = _CLOSED
            self._tree._brains.pop(self, None)
            errors = self._instance.shut_down()
        raise_first(errors)

    def reload(self, tree: Tree) -> None:
        """Go on with an edited tree. Unchanged nodes and the blackboard keep their state."""
        hot_reload.move([(self, tree)])

    def _prepare_reload(self, program: CompiledTree) -> Swap:
        """Changes nothing yet. Raises TickError if a constructor does."""
        self._between_ticks("reload")
        host, old, new = self._host, self._instance.program.spec, program.spec
        with trying_params(host.params, old.params, new.params):
            swap = prepare_swap(self._instance, program)

        def install() -> None:
            carry_params(host.params, old.params, new.params)
            host.overridden -= {n for n in old.params if old.params[n] != new.params.get(n)}
            self._declare_shared(new)
            swap.install()
            host.change_tree(old, new)

        return Swap(lambda: swap.release() + host.settle(), install, swap.discard)

    def snapshot(self, *, encode: Convert | None = None) -> dict[str, Any]:
        """Plain data that survives JSON. `encode` makes such data of your own objects."""
        self._between_ticks("snapshot")
        return brain_saving.snapshot(self._host, encode)

    def restore(self, data: Any, *, decode: Convert | None = None, strict: bool = True) -> None:
        """Go back to a snapshot. With `strict=False`, one of an edited tree gives what fits."""
        self._between_ticks("restore")
        read, loaded = self._tree._read, self._instance.program.spec
        if strict and read and (spec := spec_for(data, "brain", loaded, read)):
            tree = Tree(spec, read)
            # Tried on a spare brain first, so that a refused snapshot changes nothing.
            brain_saving.restore(tree.brain(self._instance.agent)._host, data, decode, strict)
            self.reload(tree)
        brain_saving.restore(self._host, data, decode, strict)

    def _declare_shared(self, spec: AgentSpec) -> None:
        for key, value in spec.shared.items():
            self._host.shared.setdefault(key, copy.deepcopy(value))

    def _between_ticks(self, method: str) -> None:
        if self._refusal:
            raise UsageError(f"{method}() {self._refusal}")


def instance_of(brain: Brain) -> TreeInstance:
    """For bt-ai's own tools; not part of the public API."""
    return brain._instance


def spec_of(tree: Tree) -> AgentSpec:
    """For bt-ai's own tools; not part of the public API."""
    return tree._program.spec


def watchers_of(brain: Brain) -> list[Callable[[Brain], None]]:
    """What is called after each of a brain's ticks. For bt-ai's own tools."""
    return brain._host.watchers


def tree_of(brain: Brain) -> Tree:
    """For bt-ai's own tools; not part of the public API."""
    return brain._tree


def _copy_of(values: Mapping[str, Any]) -> dict[str, Any]:
    """A deep copy, which most values do not need."""
    is_plain = {int, float, bool, str, type(None)}.issuperset(map(type, values.values()))
    return dict(values) if is_plain else copy.deepcopy(dict(values))
