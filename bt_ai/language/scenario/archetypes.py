"""From spawn items to the archetypes that a scenario has, and the Spawns that place them."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Mapping
from typing import Any

from bt_ai import limits
from bt_ai.declarations.looks import SHAPES, Look
from bt_ai.declarations.pack import Pack
from bt_ai.language.agent.bodies import read_body, read_look
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.language.expressions.scope import declared_name
from bt_ai.language.scenario.spawns import read_overrides, read_placement
from bt_ai.language.scenario.spec import OBSTACLE, Archetype, Sleep, SpawnItem
from bt_ai.language.yaml.forms import Fields
from bt_ai.language.yaml.literals import literal
from bt_ai.language.yaml.values import as_pairs

_PASSIVE_BODY = {"coasts": True, "solid": False}
_PASSIVE_LOOK = Look(SHAPES["circle"])


class SpawnCollector:
    """Gathers a scenario's archetypes and spawns, item by item."""

    def __init__(self, packs: tuple[Pack, ...], report: Report) -> None:
        self.packs, self.report = packs, report
        self.spawns: list[SpawnItem] = []
        self.kinds_named: list[tuple[str, Position]] = []
        """Those that `sleep` names, to be checked once all kinds are known."""
        self.later_keys: dict[str, dict[str, Any]] = {}
        """By kind, the keys that trees give to the things that they spawn."""
        self._variants: dict[str, list[Archetype]] = {}
        self._items: Counter[str] = Counter()

    def read(
        self, at: Position, item: Fields, agent: AgentSpec | None
    ) -> tuple[Archetype, SpawnItem]:
        """What an item asks for, which `add` then takes."""
        report, written = self.report, item.written
        if agent:
            base = Archetype(agent.name, agent.kind, agent.look, agent.body, agent, agent.params)
            keys = read_overrides(
                written.get("blackboard"), agent.blackboard, "blackboard key", report
            )
        else:
            base = self._passive(item["kind"])
            for key in written.keys() & {"params", "think_every", "sleep"}:
                raise Fault(written[key].at, f"'{base.name}' has no tree", f"Remove '{key}'.")
            pairs = as_pairs(written.get("blackboard"), "'blackboard'")
            keys = {declared_name(key, after_dot=True): literal(value) for key, value in pairs}
        sleep = None
        if "sleep" in item:
            given = item["sleep"]
            sleep = Sleep(given["beyond"], given["from"], given["margin"])
            self.kinds_named.append((sleep.kind, written["sleep"].at))
        params = read_overrides(written.get("params"), base.params, "param", report)
        archetype = dataclasses.replace(
            base,
            look=read_look(written.get("look"), base.look, self.packs, report),
            params={**base.params, **params},
            think_every=item["think_every"],
            sleep=sleep,
        )
        body = read_body(written.get("body"), self.packs, report)
        return archetype, SpawnItem(
            base.name, at, body=body, blackboard=keys, **read_placement(written, report)
        )

    def add(self, wanted: Archetype, spawn: SpawnItem) -> None:
        self.spawns.append(dataclasses.replace(spawn, archetype=self.register(wanted, spawn.at)))

    def agent_of_kind(self, kind: str) -> AgentSpec | None:
        firsts = (each[0] for each in self._variants.values())
        return next((each.agent for each in firsts if kind in (each.name, each.kind)), None)

    def register(self, wanted: Archetype, at: Position) -> str:
        """The name of the archetype with these settings, which is added if it is new.

        Items with the same settings share one, and so share an engine's arrays.
        """
        name = wanted.name
        known = self._variants.setdefault(name, [])
        if known and (known[0].agent and known[0].agent.at) != (wanted.agent and wanted.agent.at):
            raise Fault(at, f"two different things are called '{name}'", "Rename one of them.")
        self._items[name] += 1
        archetype = next((each for each in known if _settings(each) == _settings(wanted)), None)
        if archetype is None:
            if len(known) >= limits.ARCHETYPES:
                message = f"'{name}' is given more than {limits.ARCHETYPES:,} different settings"
                raise Fault(at, message, "Keep what differs in its blackboard, not its params.")
            item = self._items[name]
            archetype = (
                dataclasses.replace(wanted, name=f"{name}#{item}", item=item) if known else wanted
            )
            known.append(archetype)
        return archetype.name

    def add_obstacle(self, obstacle: Fields) -> None:
        at, body = obstacle.written["at"].at, {"radius": obstacle["radius"]}
        self.spawns.append(SpawnItem(OBSTACLE, at, 1, (obstacle["at"],), heading=0, body=body))

    def archetypes(self) -> dict[str, Archetype]:
        """All archetypes by name, the packs' kinds among them.

        If a kind has only one spawn item, that item's body also holds for those spawned later.
        """
        found = {name: each[0] for name, each in self._variants.items()}
        for name in [*(name for pack in self.packs for name in pack.kinds), OBSTACLE]:
            if not any(name in (each.name, each.kind) for each in found.values()):
                found[name] = self._passive(name)
        # These come last so that the others' numbers, which are in digests, do not depend on them.
        found |= {other.name: other for each in self._variants.values() for other in each[1:]}
        items = Counter(found[spawn.archetype].variant for spawn in self.spawns)
        keys: dict[str, dict[str, Any]] = {
            each.variant: dict(self.later_keys.get(each.variant, {})) for each in found.values()
        }
        for spawn in self.spawns:
            if not found[spawn.archetype].agent:
                keys[found[spawn.archetype].variant] |= _blank(spawn.blackboard)
        found = {n: dataclasses.replace(a, blackboard=keys[a.variant]) for n, a in found.items()}
        for spawn in (spawn for spawn in self.spawns if items[found[spawn.archetype].variant] == 1):
            lone = found[spawn.archetype]
            values = {} if lone.agent else {**lone.blackboard, **spawn.blackboard}
            body = {**lone.body, **spawn.body}
            found[lone.name] = dataclasses.replace(lone, body=body, blackboard=values)
        return found

    def _passive(self, name: str) -> Archetype:
        packs = sorted(self.packs, key=lambda pack: pack.yields_kinds)
        declared = next((pack.kinds[name] for pack in packs if name in pack.kinds), None)
        if declared is None:
            return Archetype(name, name, _PASSIVE_LOOK, _PASSIVE_BODY)
        return Archetype(name, name, declared.look, {**_PASSIVE_BODY, **declared.body})


def _settings(archetype: Archetype) -> tuple[object, ...]:
    return archetype.params, archetype.look, archetype.think_every, archetype.sleep


def _blank(values: Mapping[str, Any]) -> dict[str, Any]:
    """For each key, the value of a thing that was given none: 0, false, an empty list, or none."""
    blank = (bool, int, float, list)
    return {key: type(v)() if isinstance(v, blank) else None for key, v in values.items()}
