"""Renames a param or a blackboard key, wherever an agent's files and its scenario mention it."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from pathlib import Path

from bt_ai.authoring.editing import fragments, words
from bt_ai.authoring.editing.agent_files import AgentFiles, file_named_in
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.syntax import EditRefused, Route
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.declarations.pack import columns_with
from bt_ai.language.scenario.references import ENTITY_FIELDS
from bt_ai.language.scenario.spec import ScenarioSpec

DECLARING = ("params", "blackboard", "remember")
_WITH_EXPRESSIONS = ("tree", "subtrees", "remember", "handlers", "changes")
_NO_ENTITIES = ("self", "shared", "places", "paths", "message")
"""The words after whose dot stands no entity's key."""


def require_new_name(name: str, taken: Collection[str]) -> None:
    if not name.isidentifier():
        raise EditRefused("a name is one word, such as sight_range")
    if name in taken:
        raise EditRefused(f"there is a '{name}' already")


def rename_name(
    spec: ScenarioSpec, file: str, old: str, new: str, document: Callable[[str], YamlText]
) -> dict[str, str]:
    """The new text of each file that changes, for an agent and all that share its base."""
    base = AgentFiles(file, document).lineage[-1].file
    family = [
        r for a in spec.agents() if (r := AgentFiles(a.at.file, document)).lineage[-1].file == base
    ]
    require_new_name(new, [name for r in family for part in DECLARING for name in r.names(part)])
    documents = {each.file: each for files in family for each in files.documents}
    renamed = {name: _in_agent(each, old, new) for name, each in documents.items()}
    is_unique = _is_theirs_alone(spec, documents, old)
    if Path(spec.at.file).is_file():
        scenario = documents[spec.at.file] = document(spec.at.file)
        for route, value in scenario.root.walk():
            named = value.get("agent")
            if named and file_named_in(scenario, named.text) in documents:
                scenario = _in_sections(scenario, route, old, new)
        renamed[spec.at.file] = scenario
        if is_unique:
            for agent in spec.agents():
                for each in AgentFiles(agent.at.file, document).documents:
                    documents.setdefault(each.file, each)
            renamed = {
                name: _as_a_field(renamed.get(name, each), old, new)
                for name, each in documents.items()
            }
    return {name: each.text for name, each in renamed.items() if each.text != documents[name].text}


def _is_theirs_alone(spec: ScenarioSpec, files: Collection[str], name: str) -> bool:
    """Whether a field of this name, of whatever entity, can only be that of these files' agents."""
    columns = columns_with(spec.packs)
    taken = {*ENTITY_FIELDS, "x", "y", *(column.name for column in columns)}
    for each in spec.archetypes.values():
        if each.agent is None or each.agent.at.file not in files:
            taken |= {*each.params, *(each.agent or each).blackboard}
    return name not in taken


def _as_a_field(document: YamlText, old: str, new: str) -> YamlText:
    """Renames `other.old`, and `old` in an `add` to another."""
    owners = "".join(rf"(?<!\b{owner})" for owner in _NO_ENTITIES)
    mention = re.compile(rf"""'[^']*'|"[^"]*"|(?<=[\w)\]]){owners}(\.{re.escape(old)})(?![\w(])""")
    for route, value in reversed(list(document.root.walk())):
        section = str(route[0]).lower() if route else ""
        is_of_scenario = section in ("end", "never")
        if not is_of_scenario and (len(route) < 2 or section not in _WITH_EXPRESSIONS):
            continue
        if value.form == "scalar" and (is_of_scenario or not _is_word(document, route)):
            text = mention.sub(lambda found: f".{new}" if found[1] else found[0], value.text)
            if text != value.text:
                document = document.replace(route, fragments.from_text(text))
        if route[-1] == old and _adds_to_another(document, route[:-1]):
            document = document.rename(route, new)
    return document


def _in_sections(document: YamlText, holder: Route, old: str, new: str) -> YamlText:
    for section in DECLARING:
        if document.get(route := (*holder, section, old)):
            document = document.rename(route, new)
    return document


def _in_agent(document: YamlText, old: str, new: str) -> YamlText:
    # Quoted text is matched first, so that it stays as it is.
    mention = re.compile(rf"""'[^']*'|"[^"]*"|(?<![\w.])({re.escape(old)})(?![\w(]|=[^=])""")
    for route, value in reversed(list(document.root.walk())):
        if len(route) < 2 or str(route[0]).lower() not in _WITH_EXPRESSIONS:
            continue
        if str(route[0]).lower() == "subtrees" and document.get((*route[:2], "params", old)):
            continue  # there the word is the subtree's argument
        if value.form == "scalar" and not _is_word(document, route):
            text = mention.sub(lambda found: new if found[1] else found[0], value.text)
            if text != value.text:
                document = document.replace(route, fragments.from_text(text))
        if route[-1] == old and _writes_own_keys(document, route[:-1]):
            document = document.rename(route, new)
    return _in_sections(document, (), old, new)


def _in_a_change(route: Route) -> bool:
    """Whether it leads to a key of one of a variant's changes, such as `before` or `add`."""
    keys = [step for step in route if isinstance(step, str)]
    return len(keys) == 2 and keys[0].lower() == "changes"


def _maps_keys_to_values(route: Route) -> bool:
    """Whether it leads to `remember`, or to the mapping of a `set` or an `add` node."""
    key = str(route[-1]).lower()
    if len(route) == 1:
        return key == "remember"
    return words.takes(key) in ("writes", "additions") and not _in_a_change(route)


def _writes_own_keys(document: YamlText, route: Route) -> bool:
    """Whether it leads to the mapping of a `set`, or of an `add` that is to no other agent."""
    if len(route) == 1 or not _maps_keys_to_values(route):
        return False
    is_set = words.takes(str(route[-1]).lower()) == "writes"
    return is_set or document.written((*route, "to")) in ("", "self")


def _adds_to_another(document: YamlText, route: Route) -> bool:
    is_a_node = len(route) > 1 and _maps_keys_to_values(route)
    return is_a_node and not _writes_own_keys(document, route)


def _is_word(document: YamlText, route: Route) -> bool:
    """Whether the scalar there is a bare node or a name, and so no expression."""
    if _maps_keys_to_values(route[:-1]):
        return False
    key = next(str(step).lower() for step in reversed(route) if isinstance(step, str))
    is_node = key == "tree" or words.holds_node(key) or WrittenNode(document, route).parent
    above = next((str(step) for step in reversed(route[:-1]) if isinstance(step, str)), "")
    return bool(is_node) or _in_a_change(route) or words.is_name(key, above)
