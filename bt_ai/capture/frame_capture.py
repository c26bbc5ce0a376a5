"""The one way in which a frame is made, whether of a simulation, Brains or hand-written trees."""

from __future__ import annotations

import traceback
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from bt_ai.batches import Array
from bt_ai.errors import TickError
from bt_ai.events import Event
from bt_ai.frames.agent_records import BatchedRecords
from bt_ai.frames.frame import DETAILED_AGENTS, Failure, Frame, SceneInfo, SentMessage
from bt_ai.frames.stored_values import frozen, frozen_values

Values = Mapping[str, Any]
MOST_MESSAGES = 200
"""Of one tick that a frame keeps; and as many again that are from or to the watched."""
_NONE: Mapping[Any, Any] = MappingProxyType({})


class TickState(NamedTuple):
    """The state of a simulation or a game after a tick, from which a frame is made.

    Apart from the columns, these may be its own live objects.
    """

    scene: SceneInfo
    tick: int
    time: float
    columns: Mapping[str, Array]
    agents: int
    """How many have a tree."""
    params: Mapping[str, Values]
    shared: Values
    events: Sequence[Event]
    walls: Array
    failure: Failure | None = None
    state: Mapping[str, Array] = _NONE
    over: bool = False
    metrics: Values = _NONE
    close_up: Mapping[str, Array] = _NONE
    names: Mapping[int, str] = _NONE
    messages: Sequence[SentMessage] = ()


class FrameCapture(ABC):
    """Makes frames that later ticks cannot change, and that share whatever has stayed the same."""

    def __init__(self) -> None:
        self.watched: set[int] = set()
        """The agents whose records are kept however many there are."""
        self._last: Frame | None = None

    @abstractmethod
    def _state(self) -> TickState: ...

    @abstractmethod
    def _records(self, now: TickState, only: set[int] | None) -> BatchedRecords:
        """The records of these agents, or of all, safe from later changes."""

    def frame(
        self,
        *,
        edits: Sequence[str] = (),
        failure: Failure | None = None,
        detailed: int = DETAILED_AGENTS,
    ) -> Frame:
        """With over `detailed` agents, it has records only of those watched or that failed."""
        now = self._state()
        last = self._last or Frame(now.scene, 0, 0.0, {})
        failure = failure or now.failure
        only = None if now.agents <= detailed else self.watched | {failure.agent if failure else 0}
        params = last.params
        if not _are_equal(now.params, params):
            params = {name: frozen_values(values) for name, values in now.params.items()}
        self._last = Frame(
            now.scene,
            now.tick,
            now.time,
            now.columns,
            self._records(now, only),
            params,
            last.shared if _are_equal(now.shared, last.shared) else frozen_values(now.shared),
            [Event(e.tick, e.name, e.entity, frozen_values(e.data)) for e in now.events],
            _copied(now.walls, last.walls),
            {key: _copied(array, last.state.get(key)) for key, array in now.state.items()},
            edits,
            failure,
            now.over,
            last.metrics if _are_equal(now.metrics, last.metrics) else frozen_values(now.metrics),
            dict(now.close_up),
            last.names if now.names == last.names else dict(now.names),
            [each._replace(value=frozen(each.value)) for each in now.messages],
        )
        return self._last


def failure_of(error: BaseException) -> Failure:
    lines = traceback.format_exception(error.__cause__ or error)
    if isinstance(error, TickError):
        return Failure(str(error), error.entity, error.node, "".join(lines))
    return Failure(f"{type(error).__name__}: {error}", traceback="".join(lines))


def _are_equal(values: Values, former: Values) -> bool:
    try:
        return bool(values == former)
    except Exception:  # an array, or a user's object that cannot be compared, so it is copied
        return False


def _copied(array: Array, former: Array | None) -> Array:
    if former is not None and former.shape == array.shape and former.tobytes() == array.tobytes():
        return former
    return array.copy()
