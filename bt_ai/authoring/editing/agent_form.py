"""The inspector's fields for a whole agent, and the names that its expressions may use."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator

from bt_ai.authoring.editing.agent_files import AgentFiles
from bt_ai.authoring.editing.fields import (
    FLAGS,
    FormField,
    Heading,
    Prompt,
    Row,
    name_and_value,
    writer,
)
from bt_ai.authoring.editing.palette import Offer
from bt_ai.authoring.editing.renaming import DECLARING, require_new_name
from bt_ai.authoring.editing.syntax import Route
from bt_ai.authoring.editing.words import NOT_EXPRESSIONS
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.declarations.leaves import REQUIRED, Leaf
from bt_ai.declarations.looks import SHAPES
from bt_ai.language.agent.bodies import body_columns
from bt_ai.language.agent.grammar import AGENT_KEYS
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.plain import show

_SECTIONS = {
    "params": ("add a param", "value", "0"),
    "blackboard": ("add a key", "value", "none"),
    "remember": ("add a remembered key", "expression", "none"),
    "shared": ("add a shared key", "value", "0"),
}
"""For each: the hint of its prompt, what its values are, and the value of a new one."""
_FITTING = {"test": ("flag", "entity"), "point": ("point", "entity"), "duration": ("number",)}


def agent_rows(agent: AgentSpec, files: AgentFiles) -> Iterator[Row]:
    """The rows of the Agent tab, which write to the agent's own file.

    A variant shows its base's values as defaults.
    """
    own = files.lineage[0]

    def field(
        route: Route, takes: str, default: str = "", doc: str = "", *choices: str
    ) -> FormField:
        inherited = next(filter(None, (base.written(route) for base in files.lineage[1:])), default)
        write, declares = writer(own, route, "tree"), route[0] in DECLARING
        label, text = str(route[-1]), own.written(route)
        return FormField(label, text, write, takes, inherited, doc, choices, declares=declares)

    for section, (hint, takes, start) in _SECTIONS.items():
        yield Heading(section.upper())
        yield from (
            field((section, key), takes, "", AGENT_KEYS[section]) for key in files.names(section)
        )
        yield Prompt(hint, functools.partial(_declared, files, section, start))
    yield Heading("BODY")
    for name, column in body_columns(agent.packs).items():
        is_flag = isinstance(column.default, bool)
        takes = "flag" if is_flag else "value"
        usual = show(None if column.word else column.default)
        yield field(("body", name), takes, usual, column.doc, *(FLAGS * is_flag))
    yield Heading("FILE")
    yield field(("look", "shape"), "choice", "", AGENT_KEYS["look"], *SHAPES)
    yield field(("look", "colour"), "text", "by branch", AGENT_KEYS["look"])
    yield field(("uses",), "words", "", AGENT_KEYS["uses"])
    yield field(("doc",), "text", "", AGENT_KEYS["doc"])


def _declared(files: AgentFiles, section: str, usual: str, typed: str) -> YamlText:
    name, value = name_and_value(typed, usual)
    require_new_name(name, files.names(section))
    return files.lineage[0].put((section, name), value, "tree")


def landmarks(scenario: ScenarioSpec) -> list[Offer]:
    paths = [Offer(f"paths.{name}", "path", "") for name in scenario.paths]
    return paths + [Offer(f"places.{name}", "place", "") for name in scenario.places]


def names_for(
    takes: str, files: AgentFiles, scenario: ScenarioSpec, leaves: Iterable[tuple[Leaf, str]]
) -> list[Offer]:
    """What could be written in a field of this type, the likeliest first."""
    kinds = [Offer(kind, "kind", "") for kind in scenario.kinds()]
    if takes == "kind":
        return kinds
    if takes in NOT_EXPRESSIONS:
        return []
    marks = landmarks(scenario)
    own = [Offer(key, section, "") for section in DECLARING for key in files.names(section)]
    own += [Offer(f"shared.{key}", "shared", "") for key in scenario.shared]
    senses: list[tuple[bool, Offer]] = []
    for leaf, origin in leaves:
        needed = [param for param in leaf.params if param.default is REQUIRED]
        if leaf.in_expressions and [param.type for param in needed] in ([], ["kind"]):
            calls = [f"{leaf.name}({kind.word})" for kind in kinds] if needed else [leaf.name]
            doc = " ".join(leaf.doc.split())
            is_unfit = leaf.returns not in _FITTING.get(takes, (takes,))
            senses += [(is_unfit, Offer(call, origin, doc)) for call in calls]
    ranked = [offer for _, offer in sorted(senses, key=lambda sense: sense[0])]
    return [*marks, *own, *ranked] if takes in ("point", "list") else [*own, *ranked, *marks]
