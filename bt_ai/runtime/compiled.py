"""An agent's expressions, compiled once for all who run its tree."""

from __future__ import annotations

from bt_ai import instruments
from bt_ai.chance import site_key
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.gc_pause import collector_paused
from bt_ai.runtime.environment import WorldSenses
from bt_ai.runtime.node import CompiledNode
from bt_ai.runtime.scalar import ScalarCompiler
from bt_ai.runtime.state import outline


class CompiledTree:
    @collector_paused()
    def __init__(self, spec: AgentSpec, senses: WorldSenses | None = None) -> None:
        self.spec = spec
        self.outline = outline(spec.nodes)
        self.compiler = ScalarCompiler(spec.leaves, senses)
        self.remember = [(key, self.compiler.stored(expr), expr) for key, expr in spec.remember]
        self.codes = [self._compile(node) for node in spec.nodes]
        self.branch_of = {child: place for place, child in enumerate(spec.nodes[0].children)}
        self.observe = instruments.current.get().observe
        for node in spec.nodes:
            above = node.index if node.type == "commit" else -1
            while above >= 0:
                self.codes[above].commits += (node.index,)
                above = spec.nodes[above].parent

    def _compile(self, node: NodeSpec) -> CompiledNode:
        compiler, code = self.compiler, CompiledNode(node, site_key(node.path))
        for name in ("start_if", "keep_while", "fails", "succeeds"):
            if (test := getattr(node, name)) is not None:
                setattr(code, name, compiler.test(test))
        rank = node.score or node.weight
        code.rank = compiler.number(rank) if rank else lambda context: 1
        if node.value is not None:
            code.value = (compiler.test if node.type == "check" else compiler.number)(node.value)
        if node.type == "set":
            writes = [(key, compiler.stored(expr)) for key, expr in node.arguments]
            code.arguments = lambda context: {key: value(context) for key, value in writes}
        elif node.type in ("action", "behaviour", "order"):
            code.leaf = self.spec.leaves[node.key]
            code.arguments = compiler.arguments(code.leaf, node.arguments)
            given = dict(node.arguments)
            code.bare = None if given or code.leaf.injected else code.leaf.function
            code.aims = tuple(p.name for p in code.leaf.params if p.aims and p.name in given)
        return code
