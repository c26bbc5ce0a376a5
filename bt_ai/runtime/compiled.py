"""An agent's expressions, compiled once for all who run its tree."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from bt_ai import instruments
from bt_ai.chance import site_key
from bt_ai.language.agent.spec import AgentSpec, Listener, NodeSpec, deciding_node
from bt_ai.language.gc_pause import collector_paused
from bt_ai.runtime.direct_steps import Step
from bt_ai.runtime.environment import WorldSenses
from bt_ai.runtime.node import (
    FAILURE,
    RUNNING,
    SUCCESS,
    CompiledListener,
    CompiledNode,
    CompiledTransition,
    Node,
)
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.runtime.state import outline

_TESTS = ("start_if", "keep_while", "fails", "succeeds", "test", "unless")
_NUMBERS = ("duration", "count", "inertia", "limit")
_VALUES = ("items", "target", "per")


class CompiledTree:
    """An AgentSpec with its expressions as closures, and the facts of its shape that ticks need."""

    @collector_paused()
    def __init__(self, spec: AgentSpec, senses: WorldSenses | None = None) -> None:
        self.spec = spec
        self.outline = outline(spec.nodes)
        self.compiler = ScalarCompiler(spec.leaves, senses)
        self.remember = [(key, self.compiler.remembered(e), e.at) for key, e in spec.remember]
        self.listeners: dict[str, list[CompiledListener]] = {}
        """By message name, those that take from the inbox."""
        self.codes = [self._compile(node) for node in spec.nodes]
        self.classes: list[tuple[type[Node], type[Node] | None]] = []
        """Each node's py_trees class and its guard's, once an agent has needed them."""
        self.deciding = deciding_node(spec.nodes)
        self.branch_of = {child: place for place, child in enumerate(self.deciding.children)}
        self.branch_results = (RUNNING, SUCCESS, FAILURE)[: 2 + self.deciding.counts_failure]
        """Those with which a child counts as the branch that was taken."""
        self.steps: dict[tuple[bool, bool], Step] = {}
        """What drives the root by plain calls, once needed; see direct_engine.py."""
        self.observe = instruments.current.get().observe
        live = spec.live_nodes
        self.resets = [node.index for node in live if node.reset]
        """The cooldowns that are forgotten when they are not reached."""
        self.acts_when_stopped = any(n.on_exit >= 0 or n.counts_from == "end" for n in live)
        for node in live:
            self._relate(node)

    def _relate(self, node: NodeSpec) -> None:
        code, above = self.codes[node.index], self.codes[node.parent]
        code.hook = node.role if node.role != "child" else above.hook if node.parent >= 0 else ""
        if node.type == "commit":
            for each in self._upwards(node):
                self.codes[each.index].commits += (node.index,)
        if self.spec.exit_first and (node.on_enter >= 0 or node.type in ("action", "behaviour")):
            code.choosers = tuple(
                (parent.index, child.index)
                for child, parent in pairwise(self._upwards(node))
                if parent.type in ("selector", "utility")
            )

    def _upwards(self, node: NodeSpec) -> Iterator[NodeSpec]:
        """The node and those above it, as far as the root or the top of its hook."""
        yield node
        while node.parent >= 0 and node.role == "child":
            node = self.spec.nodes[node.parent]
            yield node

    def _compile(self, node: NodeSpec) -> CompiledNode:
        compiler, code = self.compiler, CompiledNode(node, site_key(node.path), self.spec.nodes)
        if node.disabled:
            return code
        kinds = ((_TESTS, compiler.test), (_NUMBERS, compiler.number), (_VALUES, compiler.stored))
        for names, compile in kinds:
            for name in names:
                if (expr := getattr(node, name)) is not None:
                    setattr(code, name, compile(expr))
        rank = node.score or node.weight
        code.rank = compiler.number(rank) if rank else lambda context: 1
        if node.on is not None:
            code.on = self._listener(node.on, takes=node.role != "handler")
        if node.type in ("action", "behaviour", "order"):
            code.leaf = self.spec.leaves[node.key]
            ports, code.agent = code.leaf.ports, self.spec
            own = [(name, expr) for name, expr in node.arguments if name not in ports]
            code.arguments = compiler.arguments(code.leaf, own)
            if ports:
                inputs = [each for each in node.arguments if ports.get(each[0]) == "input"]
                code.inputs = compiler.arguments(code.leaf, inputs)
            given = dict(node.arguments)
            code.bare = None if given or code.leaf.injected else code.leaf.function
            code.aims = tuple(p.name for p in code.leaf.params if p.aims and p.name in given)
        else:
            values = [(key, compiler.stored(expr)) for key, expr in node.arguments]
            code.arguments = lambda context: {key: value(context) for key, value in values}
        if node.type == "states":
            ways: dict[int, list[CompiledTransition]] = {}
            for number, way in enumerate(node.transitions):
                ways.setdefault(way.source, []).append(self._transition(node, number))
            code.transitions = [
                ways.get(-1, []) + ways.get(n, []) for n in range(len(node.children))
            ]
        return code

    def _listener(self, spec: Listener, *, takes: bool = True) -> CompiledListener:
        listener = CompiledListener(spec, self.compiler.number(spec.keep))
        if takes:
            self.listeners.setdefault(spec.name.value, []).append(listener)
        return listener

    def _transition(self, node: NodeSpec, number: int) -> CompiledTransition:
        spec, compiler = node.transitions[number], self.compiler
        return CompiledTransition(
            spec,
            number,
            compiler.test(spec.test) if spec.test else None,
            self._listener(spec.on) if spec.on else None,
            compiler.number(spec.after) if spec.after else lambda context: 0,
            spec.drawn_local(node.path) if spec.is_drawn else "",
        )
