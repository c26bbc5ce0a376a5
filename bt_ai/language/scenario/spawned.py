"""The archetypes that a scenario needs for what its agents' trees spawn."""

from __future__ import annotations

from bt_ai.language.agent.bodies import body_columns, body_value
from bt_ai.language.agent.spawn_items import ItemName
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Fault, suggest
from bt_ai.language.scenario.archetypes import SpawnCollector
from bt_ai.language.yaml.forms import Fields

_BLANKS = {"number": 0, "flag": False}


def add_spawned(
    collector: SpawnCollector, name: ItemName, item: Fields, agent: AgentSpec | None
) -> str:
    """Checks the names that the item gives values to. Returns its archetype's name, or a kind."""
    columns = body_columns(collector.packs)
    for field, (key, written, expr) in name.body.items():
        if field not in columns:
            raise Fault(key.at, f"a body has no '{field}'", suggest(field, columns))
        if expr.op == "const":
            body_value(written, columns[field])
    owner = agent or collector.agent_of_kind(item["kind"])
    for field, expr in name.keys.items() if owner else ():
        if owner and field not in owner.blackboard:
            fix = suggest(field, owner.blackboard) or f"Declare it in the file of '{owner.name}'."
            raise Fault(expr.at, f"unknown blackboard key '{field}'", fix)
    if owner and not agent:
        if len(name.settings.pairs) > 1:
            raise Fault(name.settings.at, f"'{item['kind']}' is an agent", "Write 'agent: FILE'.")
        return str(item["kind"])
    archetype, _ = collector.read(name.settings.at, item, agent)
    if not agent:
        blanks = {field: _BLANKS.get(expr.type) for field, expr in name.keys.items()}
        collector.later_keys.setdefault(archetype.name, {}).update(blanks)
    return collector.register(archetype, name.settings.at)
