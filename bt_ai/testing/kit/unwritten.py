"""Works out which of a test's stubs are for leaves that are not written yet, and of what role."""

from __future__ import annotations

from collections.abc import Collection

from bt_ai.declarations.leaves import LeafRole
from bt_ai.language.agent.grammar import CORE_NODES, OPTIONS, RESERVED
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import LoadError
from bt_ai.language.expressions.scope import LATER_FUNCTIONS
from bt_ai.language.scenario.spec import ScenarioSpec

_LATER_SENSES = (*LATER_FUNCTIONS, "best", "select", "count", "dt")


def missing_roles(error: LoadError, names: Collection[str]) -> dict[str, LeafRole]:
    """The roles of the names that the loader missed. One used in both ways is a condition."""
    missing = sorted(each.missing for each in error.diagnostics if each.missing)
    return {
        each.name: "condition" if each.in_expression else "action"
        for each in missing
        if each.name in names
    }


def roles_of_later_words(names: Collection[str]) -> dict[str, LeafRole]:
    """The roles of the names that the language gained after 0.1, over which a stub wins."""
    nodes = sorted({*CORE_NODES, *OPTIONS} - RESERVED)
    return {
        name: "action" if name in nodes else "condition"
        for name in names
        if name in nodes or name in _LATER_SENSES
    }


def shadowed_roles(spec: AgentSpec | ScenarioSpec, names: Collection[str]) -> dict[str, LeafRole]:
    """The roles of the names that loaded as something which cannot be stubbed.

    These are words that were added after 0.1 and, with no world, the kinds that a query searches.
    """
    agents = spec.agents() if isinstance(spec, ScenarioSpec) else [spec]
    nodes = [node for agent in agents for node in agent.nodes]
    taken = {name for agent in agents for name in (*agent.leaves, *agent.params, *agent.blackboard)}
    taken |= {n.name for n in nodes if n.name != n.key or n.description.category != "leaf"}
    roles = roles_of_later_words(names)
    if isinstance(spec, AgentSpec):
        among = (part.args[0] for part in spec.expressions() if part.op == "query")
        roles |= {
            part.value: "sense" for part in among if part.op == "word" and part.value in names
        }
    return {name: role for name, role in roles.items() if name not in taken}
