"""Stubs: results given by a test in place of a leaf, a sense or a node."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Protocol, TypeVar

from py_trees.common import Status

from bt_ai.declarations.leaves import Leaf, LeafRole
from bt_ai.errors import UsageError
from bt_ai.language.agent.grammar import RESERVED
from bt_ai.language.agent.python_leaves import collect
from bt_ai.language.agent.spec import AgentSpec, find_nodes
from bt_ai.language.diagnostics import LoadError, suggest
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.plain import show
from bt_ai.runtime.conversions import converter
from bt_ai.testing.kit.unwritten import missing_roles, roles_of_later_words, shadowed_roles

Loaded = TypeVar("Loaded")
EVERYONE = -1
REAL = "real "
"""Before the name under which a stubbed leaf of a pack stays at hand for the other agents."""
_STATUSES = {status.name.lower(): status for status in Status if status is not Status.INVALID}


class StubCaller(Protocol):
    """What a stub needs to know when it is called: the tick, and which agent is calling."""

    @property
    def tick(self) -> int: ...

    def id_of(self, agent: Any) -> int: ...


def as_status(result: object, name: str) -> Status:
    if isinstance(result, bool):
        return Status.SUCCESS if result else Status.FAILURE
    word = result.name if isinstance(result, Status) else result
    if isinstance(word, str) and word.lower() in _STATUSES:
        return _STATUSES[word.lower()]
    raise UsageError(
        f"'{name}' cannot give {show(result)}",
        fix="Use true, false, 'success', 'failure' or 'running'.",
    )


def _taken_by(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """Those that it names, so that a stub outlives a tree's giving its leaf one more argument."""
    try:
        named = inspect.signature(function).parameters
    except ValueError:  # a built-in with no signature
        return arguments
    if any(each.kind is each.VAR_KEYWORD for each in named.values()):
        return arguments
    return {name: value for name, value in arguments.items() if name in named}


class StubResults:
    """A stub's results: one for each tick in which an agent calls it, and then the last."""

    def __init__(self, name: str, results: Any, *, statuses: bool) -> None:
        listed = results if isinstance(results, list) else [results]
        if not listed:
            raise UsageError(
                f"the stub '{name}' has no results", fix="For an empty list write [[]]."
            )
        self._results = [
            as_status(each, name) if statuses and not callable(each) else each for each in listed
        ]
        self.has_function = any(map(callable, listed))
        self._places: dict[int, tuple[int, int]] = {}

    def take(self, id: int, tick: int, *, peek: bool = False) -> Any:
        asked, place = self._places.get(id, (None, -1))
        if asked != tick and not (peek and place >= 0):
            place = min(place + 1, len(self._results) - 1)
        if not peek:
            self._places[id] = (tick, place)
        return self._results[place]


class Stubs:
    """The stubbed leaves of one tree or simulation under test, and the calls that they have had."""

    def __init__(self, caller: StubCaller) -> None:
        self.leaves: dict[str, Leaf] = {}
        self.calls: dict[tuple[str, int], list[tuple[int, dict[str, Any]]]] = {}
        """By name and agent: the tick and the arguments of each call."""
        self.is_checking = False
        """Set while a test's own expression is evaluated, which must use up no stub's results."""
        self._caller = caller
        self._results: dict[tuple[str, int], StubResults] = {}
        self._real: dict[str, Leaf] = {}

    def replaced(self) -> list[Callable[..., Any]]:
        """The functions of the leaves that are stubbed."""
        return [leaf.function for leaf in self._real.values()]

    def may_emit(self) -> bool:
        """Whether a stub is a function, which can emit any event."""
        return any(results.has_function for results in self._results.values())

    def offered(self, own: Iterable[Any]) -> tuple[Any, ...]:
        """The test's own leaves, less those that are stubbed, and the stand-ins."""
        if not self.leaves:
            return tuple(own)
        kept = [x for x in collect(own) if not (isinstance(x, Leaf) and x.name in self.leaves)]
        return (*kept, *self.leaves.values())

    def load_with_unwritten(
        self,
        load: Callable[[], Loaded],
        names: Collection[str],
        spec_of: Callable[[Loaded], AgentSpec | ScenarioSpec],
    ) -> Loaded:
        """Makes up a leaf for each of `names` that has none, as what its place calls for."""
        first_error = None
        while True:
            try:
                loaded = load()
            except LoadError as error:
                fresh = self._fresh(missing_roles(error, names))
                if not fresh and first_error is None:
                    first_error, fresh = error, self._fresh(roles_of_later_words(names))
                if not fresh:
                    raise first_error or error from None
            else:
                if not (fresh := self._fresh(shadowed_roles(spec_of(loaded), names))):
                    return loaded
            for name, role in fresh.items():
                self.leaves[name] = Leaf(name, role, self._function(name), takes_anything=True)

    def _fresh(self, roles: Mapping[str, LeafRole]) -> dict[str, LeafRole]:
        """A condition can be a node too, so it is never made an action again."""
        return {
            name: role
            for name, role in roles.items()
            if name not in self.leaves or (self.leaves[name].role, role) == ("action", "condition")
        }

    def set_leaf(self, real: Leaf, results: Any, id: int = EVERYONE) -> bool:
        """Stubs a leaf, and tells whether the tree must be loaded again to use the stub."""
        name, is_new = real.name, real.name not in self.leaves
        if id != EVERYONE and self._real.get(name, real).role == "behaviour":
            raise UsageError(f"'{name}' is a py_trees Behaviour: stub it on the stage, for all")
        stub_results = StubResults(name, results, statuses=not real.in_expressions)
        if id == EVERYONE:
            self._results = {key: old for key, old in self._results.items() if key[0] != name}
        self._results[name, id] = stub_results
        if is_new:
            self._real[name], self.leaves[name] = real, self._stand_in(real)
            if real.kernel:
                self.leaves[REAL + name] = dataclasses.replace(real, name=REAL + name)
        return is_new

    def _stand_in(self, real: Leaf) -> Leaf:
        # Places and entities are passed on as they are, so that a stubbed sense may give a word.
        params = tuple(
            dataclasses.replace(param, type="any") if param.type in ("point", "entity") else param
            for param in real.params
        )
        role = real.role if real.in_expressions else "action"
        function = self._function(real.name)
        return Leaf(
            real.name, role, function, params, real.doc, real.returns,
            takes_anything=real.takes_anything,
        )  # fmt: skip

    def _function(self, name: str) -> Callable[..., Any]:
        def stub(agent: Any, /, **arguments: Any) -> Any:
            id, tick = self._caller.id_of(agent), self._caller.tick
            stub_results = self._results.get((name, id)) or self._results.get((name, EVERYONE))
            if stub_results is None and name not in self._real:
                raise UsageError(f"'{name}' is not written yet, and has no stub for this agent")
            if stub_results is None:
                return self._call_real(self._real[name], agent, arguments)
            if not self.is_checking:
                self.calls.setdefault((name, id), []).append((tick, arguments))
            result = stub_results.take(id, tick, peek=self.is_checking)
            return result(agent, **_taken_by(result, arguments)) if callable(result) else result

        return stub

    def _call_real(self, real: Leaf, agent: Any, arguments: dict[str, Any]) -> Any:
        if real.kernel:
            call = agent.sense if real.in_expressions else agent.order
            return call(REAL + real.name, **arguments)
        for param in real.params:
            if param.name in arguments and (convert := converter(param, False)):
                arguments[param.name] = convert(arguments[param.name])
                if param.aims and arguments[param.name] is None and not real.in_expressions:
                    return Status.FAILURE
        return real.function(agent, **arguments, **dict.fromkeys(real.injected, agent))


def stub_target(specs: Collection[AgentSpec], name: str) -> Leaf | Mapping[str, list[int]]:
    """What a name stands for: a leaf or a sense, or else some nodes of each agent, by its name."""
    named = {
        spec.name: [node.index for node in spec.nodes if node.name == name != node.key]
        for spec in specs
    }
    if any(named.values()):
        return named
    for spec in specs:
        if name in spec.leaves and name not in spec.params and name not in RESERVED:
            return spec.leaves[name]
    found = {}
    for spec in specs:
        try:
            found[spec.name] = [node.index for node in find_nodes(spec.nodes, name)]
        except UsageError:
            continue
    if not found:
        known = [n for spec in specs for n in (*(node.name for node in spec.nodes), *spec.leaves)]
        fix = suggest(name, known, "To stub a leaf that is not written yet, use it in the tree.")
        raise UsageError(f"there is no leaf, sense or node '{name}' to stub", fix=fix)
    return found


def node_result(
    stub_results: StubResults, name: str, id: int, agent: Any, caller: StubCaller
) -> Callable[[], Any]:
    """What an engine calls for the result of a stubbed node."""

    def result() -> Any:
        given = stub_results.take(id, caller.tick)
        return as_status(given(agent), name) if callable(given) else given

    return result
