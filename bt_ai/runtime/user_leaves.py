"""Runs a user's function, generator or coroutine as a leaf, for any engine."""

from __future__ import annotations

from collections.abc import Awaitable, Generator
from types import CoroutineType, GeneratorType
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai.declarations.explained import Explained
from bt_ai.plain import show
from bt_ai.runtime.context import Context
from bt_ai.runtime.node import FAILURE, INVALID, RUNNING, SUCCESS, CompiledNode
from bt_ai.runtime.trace import NOBODY, note_slot


def aimed_at_nobody(code: CompiledNode, arguments: dict[str, Any], context: Context) -> bool:
    for name in code.aims:
        if arguments[name] is None:
            context.seen[note_slot(code.spec.index)] = f"{NOBODY} {name}"
            return True
    return False


def as_status(result: Any) -> Status:
    if type(result) is Status and result is not INVALID:
        return result
    if result is None or result is True:
        return SUCCESS
    if result is False:
        return FAILURE
    if (
        type(result).__module__ == "numpy"
        and getattr(result, "dtype", None) == "bool"
        and not result.ndim
    ):
        return SUCCESS if result else FAILURE
    raise TypeError(f"it returned {show(result)}. Return a Status, true, false or None")


class Call:
    """Runs a user's action for one agent, from each entry to its exit.

    Each entry has one exit: it finishes, or is closed.
    """

    __slots__ = ("code", "context", "generator")

    def __init__(self, code: CompiledNode, context: Context) -> None:
        self.code, self.context = code, context
        self.generator: Generator[Any, None, Any] | None = None

    def step(self) -> Status:
        code, context = self.code, self.context
        context.node = code.index
        if self.generator is not None:
            return self._resume(self.generator)
        if code.bare is not None:
            context.site = code.site
            result = code.bare(context.agent)
        else:
            arguments = code.arguments(context)
            if code.aims and aimed_at_nobody(code, arguments, context):
                return FAILURE
            if code.leaf.injected:
                arguments["brain"] = context.owner
            context.site = code.site
            result = code.leaf.function(context.agent, **arguments)
        if result is RUNNING or result is SUCCESS:
            return result
        return SUCCESS if result is None else self.outcome(result)

    def outcome(self, result: Any) -> Status:
        """The status for what the function has just returned."""
        if type(result) is bool:
            return SUCCESS if result else FAILURE
        if type(result) is not GeneratorType:
            if not hasattr(result, "__await__"):
                return as_status(self._noted(result))
            result = _awaiting(result)
        self.generator = result
        return self._resume(result)

    def _resume(self, generator: Generator[Any, None, Any]) -> Status:
        self.context.site = self.code.site
        try:
            yielded = next(generator)
        except StopIteration as stop:
            self.generator = None
            return as_status(self._noted(stop.value))
        if type(yielded) is Explained:
            yielded = self._noted(yielded)
        if yielded is SUCCESS or yielded is FAILURE or type(yielded) is bool:
            raise TypeError(f"it yielded {show(yielded)}, but a yield is RUNNING. Use return")
        if type(yielded) is float:
            raise TypeError(f"it yielded {show(yielded)}, but a yield lasts one tick. Use 'wait'")
        return RUNNING

    def close(self) -> None:
        generator, self.generator = self.generator, None
        if generator is not None:
            self.context.node, self.context.site = self.code.spec.index, self.code.site
            generator.close()

    def show_under(self, parent: Behaviour) -> None:
        """Called with the node that it is to serve."""

    def shut_down(self) -> None:
        """Called once it is closed and will not be used again."""

    def _noted(self, result: Any) -> Any:
        """The result itself, once its reason, if it has one, is kept for `why`."""
        if type(result) is not Explained:
            return result
        self.context.seen[note_slot(self.code.index)] = f'"{result.reason}"'
        return result.value


def _awaiting(awaitable: Awaitable[Any]) -> Generator[None, None, Any]:
    """Runs it as a task on the game's event loop. Closing the generator cancels the task."""
    import asyncio  # slow, and most games never need it

    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        if isinstance(awaitable, CoroutineType):
            awaitable.close()  # or Python would warn that it was never awaited
        raise RuntimeError(
            "it is async, but no asyncio event loop is running. Tick from inside a coroutine, "
            "as under asyncio.run(main()), or write it as a generator"
        ) from None
    task = asyncio.ensure_future(awaitable)
    try:
        while not task.done():
            yield
    finally:
        if not loop.is_closed():
            task.cancel()
    return not task.cancelled() and task.result()
