"""What a simulation asks of an engine, which runs the trees of one archetype."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, MutableMapping, Sequence
from typing import Any, Protocol

from bt_ai.crowd.messages import Messages
from bt_ai.errors import TickError
from bt_ai.runtime.compiled import CompiledTree
from bt_ai.runtime.forcing import Forced, GuardField, Verdict
from bt_ai.runtime.messages import Waiting
from bt_ai.runtime.state import Swap, TreeState
from bt_ai.runtime.trace import Trace, TraceTable
from bt_ai.simulation.isolation import BlackboardCopies
from bt_ai.world.geometry import Array


class Engine(Protocol):
    """The interface of an engine, which runs the trees of one archetype's agents.

    Agents are named by id. Every array of ids is in rising order.
    """

    seconds: list[float] | None
    """If given, each node's own time is added to its item."""

    def add(self, ids: Array) -> list[TickError]:
        """Returns what users' constructors raised. The agents are added all the same."""

    def remove(self, ids: Array) -> list[TickError]:
        """Close what users' leaves have begun, with no `on_exit`, and forget them."""

    def restart(self, ids: Array) -> list[TickError]:
        """As `remove` and then `add`, for agents who keep their place among the others."""

    def busy(self, ids: Array) -> Array:
        """Those of them who are running anything."""

    def stop(self, ids: Array, *, is_recorded: bool = True) -> list[TickError]:
        """Interrupt whatever they are running. Those about to be removed need no record of it."""

    def tell(self, ids: Array, messages: Messages) -> list[TickError]:
        """Run only their handlers, for messages that cannot wait until they think."""

    def think(self, arrived: Messages | None) -> tuple[Any, list[TickError]]:
        """Tick the population's thinkers. Returns their branches, and the errors in order of id."""

    def blackboard(self, id: int) -> MutableMapping[str, Any]: ...

    def copy_blackboards(self, ids: Array, keys: Collection[str] | None) -> BlackboardCopies:
        """Of at least these agents, and these keys or all, as they are now."""

    def values(self, key: str, ids: Array | None = None) -> Any:
        """A blackboard key's value for some agents, as a list; or for all, maybe as an array."""

    def local_values(self, key: str, ids: Array) -> list[Any]:
        """As `values`, for a variable that belongs to one node."""

    def inboxes(self, ids: Array) -> Mapping[int, Sequence[Waiting]]:
        """Of those among them for whom any message waits."""

    def outcomes(self, node: int) -> dict[int, Array]:
        """For each of Trace's outcomes, the ids of those whose node had it in this tick."""

    def running(self, id: int) -> list[int]: ...

    def copy_running(self, ids: Array) -> Callable[[int], list[int] | None]:
        """Gives by id what `running` gives now, for at least these agents, and else None."""

    def trace(self, id: int) -> Trace:
        """Of the last tick in which it thought."""

    def traces(self, ids: Array) -> list[Trace]: ...

    def table(self, ids: Array) -> TraceTable:
        """What `traces` gives, for a fraction of the cost."""

    def force(self, id: int, node: int, result: Forced | None) -> None: ...

    def force_guard(
        self, id: int, node: int, field: GuardField, verdict: Verdict | None
    ) -> None: ...

    def save(self) -> TreeState: ...

    def load(self, state: TreeState) -> None:
        """Forget all agents, and take these."""

    def prepare_swap(self, program: CompiledTree) -> Swap:
        """Get ready for an edited tree. Raises TickError, with nothing changed, if it cannot."""
