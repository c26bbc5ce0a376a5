"""The files that one agent takes in, and the subtrees and names that they give it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language import catalogue


class AgentFiles:
    """The files that one agent takes in: its own, those that it extends, and their subtrees'."""

    def __init__(self, file: str, document: Callable[[str], YamlText]) -> None:
        """Raises Error if one is missing or is not YAML."""
        self.lineage = [document(file)]
        """The agent's own file, and then each base."""
        while (base := self.lineage[-1].get(("extends",))) and base.text:
            found = file_named_in(self.lineage[-1], base.text)
            if any(found == each.file for each in self.lineage):
                break
            self.lineage.append(document(found))
        self.documents = list(self.lineage)
        for user in self.documents:
            names = (user.at(route).text for route in user.items(("uses",)))
            used = [
                file_named_in(user, name)
                for name in names
                if name.lower().endswith(("yaml", "yml"))
            ]
            known = {Path(each.file).resolve() for each in self.documents}
            self.documents += [document(f) for f in used if Path(f).resolve() not in known]
        self.subtrees: dict[str, YamlText] = {}
        """Each by its name, with the file that defines it."""
        for each in reversed(self.documents):
            section = each.get(("subtrees",))
            self.subtrees |= dict.fromkeys(section.keys if section else (), each)

    @property
    def root(self) -> WrittenNode | None:
        found = next((each for each in self.lineage if each.get(("tree",))), None)
        return WrittenNode(found, ("tree",)) if found else None

    def passed(self, call: WrittenNode) -> dict[str, WrittenNode]:
        """The place, written or still empty, of each node that a call passes to its subtree."""
        if (home := self.subtrees.get(call.word)) is None:
            return {}
        section = ("subtrees", call.word)
        names = [home.at(route).text for route in home.items((*section, "children"))]
        params, value = home.get((*section, "params")), call.syntax.get(call.key)
        arguments = {*names, *(params.keys if params else ())}
        is_whole = len(names) == 1 and not arguments & set(value.keys if value else ())
        route = call.value_route
        return {n: WrittenNode(call.document, route if is_whole else (*route, n)) for n in names}

    def names(self, section: str) -> list[str]:
        """The keys of a section such as `params` or `blackboard`, those of the bases first."""
        found = (each.get((section,)) for each in reversed(self.lineage))
        return list(dict.fromkeys(key for value in found if value for key in value.keys))


def file_named_in(document: YamlText, name: str) -> str:
    """The file that a name in this document means: one beside it, or else a bundled one."""
    return str(catalogue.locate(name.strip(), Path(document.file).parent))
