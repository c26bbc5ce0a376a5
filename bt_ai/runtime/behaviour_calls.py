"""Runs a user's py_trees Behaviour as a leaf, for any engine."""

from __future__ import annotations

import inspect
import uuid
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from bt_ai.language.expressions.expr import Expr
from bt_ai.plain import ABSENT
from bt_ai.runtime import behaviour_keys
from bt_ai.runtime.context import Context
from bt_ai.runtime.node import INVALID, RUNNING, CompiledNode
from bt_ai.runtime.operations import equal
from bt_ai.runtime.trace import note_slot
from bt_ai.runtime.user_leaves import Call
from bt_ai.runtime.values import owned

_PORTS = "/bt-ai/ports/"


def new_call(code: CompiledNode, context: Context) -> Call:
    return (BehaviourCall if code.spec.type == "behaviour" else Call)(code, context)


class BehaviourCall(Call):
    """One agent's Behaviour, from `setup` to `shutdown`, with one `terminate` for each entry."""

    behaviour: Behaviour

    def __init__(self, code: CompiledNode, context: Context) -> None:
        super().__init__(code, context)
        self._is_entered = False
        self._set_up: list[Behaviour] = []
        self._clients: set[uuid.UUID] = set()
        self._parent: Behaviour | None = None
        self._inputs: dict[str, Any] = {}
        self._outputs: dict[str, Any] = {}
        """What its output ports hold that lead to no key."""
        self._build()

    def __del__(self) -> None:
        self.shut_down()

    def _build(self) -> None:
        code, params = self.code, self.context.params
        parts = (part for _, expr in code.spec.arguments for part in expr.walk())
        ports = (part for n, e in code.spec.arguments if n in code.leaf.ports for part in e.walk())
        names = {part.value for part in {*parts} - {*ports} if part.op == "param"}
        self._early: dict[str, Any] = {}
        """What its constructor and `setup` wrote, until it is known that it will be used."""
        self._params: dict[str, tuple[Any, Any]] | None = None
        """Each param that its constructor got, with a copy. None while it has not been built."""
        try:
            with behaviour_keys.noting_clients(self._clients):
                behaviour_keys.run_with(self._values(), self._construct, self._early)
        except BaseException:
            self.shut_down()
            raise
        self._params = {name: (params[name], owned(params[name])) for name in names}

    def _construct(self) -> None:
        code, context = self.code, self.context
        offered = {"name": code.spec.name, "agent": context.agent, "brain": context.owner}
        injected = {name: offered[name] for name in code.leaf.injected}
        behaviour = self.behaviour = code.leaf.function(**code.arguments(context), **injected)
        for name in ("agent", "brain"):
            if getattr(behaviour, name, None) is None:
                setattr(behaviour, name, offered[name])
        is_given = any(name in code.leaf.ports for name, _ in code.spec.arguments)
        if hasattr(behaviour, "INPUT_PORTS") and (is_given or not behaviour._blackboard_client):
            behaviour.setup_ports({port: _PORTS + port for port in code.leaf.ports})
        for node in behaviour.iterate():
            node.setup(**_accepted(node.setup, code.leaf.setup))
            self._set_up.append(node)

    def show_under(self, parent: Behaviour) -> None:
        self._parent, self.behaviour.parent, parent.children = parent, parent, [self.behaviour]
        self._keep_early_writes()

    def _keep_early_writes(self) -> None:
        """They count for the keys that still have their starting values."""
        early, self._early, agent = self._early, {}, self.code.agent
        now, starts = self._values(), {"key": agent.blackboard, "shared": agent.shared}
        for name, value in early.items():
            store, key = self._place(name)
            present = None if now[name] is ABSENT else now[name]
            if not equal(starts.get(store, {}).get(key), present):
                continue
            if store == "shared":
                self.context.host.shared[key] = value
            else:
                self._write({name: value})

    def step(self) -> Status:
        context, code = self.context, self.code
        context.node, context.site = code.index, code.site
        if self._params is None or (self._params and self._has_new_params()):
            self.close()
            self.shut_down()
            self._build()
            if self._parent is not None:
                self.show_under(self._parent)
        if self._early:
            self._keep_early_writes()
        behaviour, inputs = self.behaviour, {}
        for port, value in code.inputs(context).items() if code.leaf.ports else ():
            is_float = type(value) is int and behaviour.get_port_type(port) is float  # type: ignore[attr-defined]
            inputs[_PORTS + port] = ABSENT if value is None else float(value) if is_float else value
        self._is_entered, self._inputs = True, inputs
        context.site = code.site
        self._run(behaviour.tick_once)
        self._is_entered = behaviour.status is RUNNING
        if behaviour.status is INVALID:
            raise TypeError("its update() did not return SUCCESS, FAILURE or RUNNING")
        if behaviour.feedback_message:
            context.seen[note_slot(code.index)] = f'"{behaviour.feedback_message}"'
        return behaviour.status

    def _has_new_params(self) -> bool:
        """A list that the Behaviour itself has changed is not new."""
        params = self.context.params
        return any(
            params[name] is not given and not equal(params[name], copy)
            for name, (given, copy) in (self._params or {}).items()
        )

    def close(self) -> None:
        if self._is_entered:
            self._is_entered = False
            self.context.node, self.context.site = self.code.index, self.code.site
            self._run(lambda: self.behaviour.stop(INVALID))

    def shut_down(self) -> None:
        nodes, self._set_up, self._params = self._set_up, [], None
        clients, self._clients = self._clients, set()
        clients.update(client.id() for node in nodes for client in node.blackboards)
        with ExitStack() as stack:  # so that one that raises keeps no other from its turn
            stack.callback(behaviour_keys.release_clients, clients)
            for node in reversed(nodes):
                stack.callback(node.shutdown)

    def _run(self, action: Callable[[], object]) -> None:
        written: dict[str, Any] = {}
        try:
            behaviour_keys.run_with(self._values() | self._inputs, action, written)
        finally:
            self._write(written)

    def _values(self) -> dict[str, Any]:
        """By their names on py_trees' blackboard: the declared keys, and the ports."""
        context, agent, values = self.context, self.code.agent, {}
        for key, start in agent.shared.items():
            values[f"/{key}"] = context.shared.get(key, start)
        for key, start in agent.blackboard.items():
            values[f"/{key}"] = context.blackboard.get(key, start)
        stores = {"key": context.blackboard, "shared": context.shared, "local": context.locals}
        for name in (_PORTS + port for port in self.code.leaf.ports):
            store, key = self._place(name)
            value = stores.get(store, self._outputs).get(key)
            values[name] = ABSENT if value is None else value
        return values

    def _place(self, name: str) -> tuple[str, str]:
        """Where a name on py_trees' blackboard leads: to a key, a shared key, a local or none."""
        if not name.startswith(_PORTS):
            return "key" if name[1:] in self.code.agent.blackboard else "shared", name[1:]
        port = name.removeprefix(_PORTS)
        given: Expr | None = dict(self.code.spec.arguments).get(port)
        is_wired = given is not None and self.code.leaf.ports[port] == "output"
        return (given.op, given.value) if given and is_wired else ("", name)

    def _write(self, written: Mapping[str, Any]) -> None:
        context = self.context
        for name, value in written.items():
            store, key = self._place(name)
            if store == "shared":
                context.host.share(context, key, value)
            else:
                stores = {"key": context.blackboard, "local": context.locals, "": self._outputs}
                stores[store][key] = value


def _accepted(setup: Callable[..., object], keywords: Mapping[str, Any]) -> Mapping[str, Any]:
    """Those that this `setup` takes, since they are offered to every Behaviour in the tree."""
    if not keywords:
        return keywords
    taken = inspect.signature(setup).parameters
    if any(each.kind is each.VAR_KEYWORD for each in taken.values()):
        return keywords
    return {name: value for name, value in keywords.items() if name in taken}
