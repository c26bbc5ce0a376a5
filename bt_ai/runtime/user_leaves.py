"""Running a user's function, generator or py_trees Behaviour, for either engine."""

from __future__ import annotations

from collections.abc import Generator
from types import GeneratorType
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
    """One agent's use of an action. Each entry has one exit: it finishes, or is closed."""

    __slots__ = ("_generator", "code", "context")
    behaviour: Behaviour | None = None

    def __init__(self, code: CompiledNode, context: Context) -> None:
        self.code, self.context = code, context
        self._generator: Generator[Any, None, Any] | None = None

    def step(self) -> Status:
        code, context = self.code, self.context
        context.node = code.index
        if self._generator is None:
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
            if type(result) is not GeneratorType:
                return as_status(self._noted(result) if type(result) is Explained else result)
            self._generator = result
        context.site = code.site
        try:
            yielded = next(self._generator)
        except StopIteration as stop:
            self._generator = None
            return as_status(self._noted(stop.value))
        if type(yielded) is Explained:
            yielded = self._noted(yielded)
        if yielded is SUCCESS or yielded is FAILURE or type(yielded) is bool:
            raise TypeError(f"it yielded {show(yielded)}, but a yield is RUNNING. Use return")
        if type(yielded) is float:
            raise TypeError(f"it yielded {show(yielded)}, but a yield lasts one tick. Use 'wait'")
        return RUNNING

    def close(self) -> None:
        generator, self._generator = self._generator, None
        if generator is not None:
            self.context.node, self.context.site = self.code.spec.index, self.code.site
            generator.close()

    def _noted(self, result: Any) -> Any:
        """The result itself, once its reason, if it has one, is kept for `why`."""
        if type(result) is not Explained:
            return result
        self.context.seen[note_slot(self.code.index)] = f'"{result.reason}"'
        return result.value


class BehaviourCall(Call):
    """Shields a Behaviour from the extra `terminate` calls with which py_trees resets nodes."""

    behaviour: Behaviour

    def __init__(self, code: CompiledNode, context: Context) -> None:
        super().__init__(code, context)
        offered = {"name": code.spec.name, "agent": context.agent, "brain": context.owner}
        injected = {name: offered[name] for name in code.leaf.injected}
        self.behaviour = code.leaf.function(**code.arguments(context), **injected)
        for name in ("agent", "brain"):
            if getattr(self.behaviour, name, None) is None:
                setattr(self.behaviour, name, offered[name])
        self.behaviour.setup_with_descendants()
        self._entered = False

    def step(self) -> Status:
        behaviour, context = self.behaviour, self.context
        context.node, context.site = self.code.spec.index, self.code.site
        self._entered = True
        behaviour.tick_once()
        self._entered = behaviour.status is RUNNING
        if behaviour.status is INVALID:
            raise TypeError("its update() did not return SUCCESS, FAILURE or RUNNING")
        if behaviour.feedback_message:
            context.seen[note_slot(context.node)] = f'"{behaviour.feedback_message}"'
        return behaviour.status

    def close(self) -> None:
        if self._entered:
            self._entered = False
            self.context.node, self.context.site = self.code.spec.index, self.code.site
            self.behaviour.stop(INVALID)


def new_call(code: CompiledNode, context: Context) -> Call:
    return (BehaviourCall if code.spec.type == "behaviour" else Call)(code, context)
