"""Carries out the user's edits of the files, applies them to the session, and undoes them."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bt_ai.authoring.editing import params
from bt_ai.authoring.editing.agent_files import AgentFiles
from bt_ai.authoring.editing.nodes import WrittenNode, node_at
from bt_ai.authoring.editing.outline import outline
from bt_ai.authoring.editing.project import FileChanges, Project
from bt_ai.authoring.editing.source_file import newer_edit
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.errors import Error
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.diagnostics import Diagnostic, LoadError, Position
from bt_ai.session.commands import Reload, Restart, Restore

from .state import DebuggerState
from .undo import UndoStep


def in_words(fault: Diagnostic) -> str:
    return f"{fault.message}. {fault.fix}".strip()


class EditorText(NamedTuple):
    """What the text editor holds of a file, and the text from which that began."""

    base: str
    text: str


class Editor:
    """Carries out and undoes the user's edits of files, with no widgets of its own.

    A refusal is raised as an Error.
    """

    def __init__(self, state: DebuggerState) -> None:
        self.state = state
        self.is_on = False
        """Whether the window is in its Edit mode, in which the mouse and the letters edit."""
        self.page = "Node"
        """The inspector's tab in that mode."""
        self.is_in_world = False
        """Whether the last click was in the world, and not in the tree."""
        self.wants_field = False
        """Set to send the keyboard to the chosen node's fields."""
        self.typed: dict[str, EditorText] = {}
        """The text editor's texts that have not been saved, by file."""
        self._draft_restarts = False
        """Whether the draft has an edit that needs a restart, once it loads."""

    def switch(self, is_on: bool) -> None:
        if is_on and not any(each.agent for each in self.project.spec.archetypes.values()):
            self.page = "Level"
        self.is_on = is_on

    @property
    def is_on_level(self) -> bool:
        is_shown = self.is_on and self.page == "Level"
        return is_shown and self.project.has_loaded and not self.project.scene.is_agent

    def keep_typed(self, file: str, base: str, text: str) -> None:
        self.typed.pop(file, None)
        if text != base:
            self.typed[file] = EditorText(base, text)

    @property
    def refusal(self) -> str:
        """Why no file can be edited, or nothing."""
        if self.state.project:
            return ""
        attached = "An attached program's files are edited in your own editor."
        return self.state.session.cannot("reload") if self.state.target else attached

    @property
    def project(self) -> Project:
        if self.state.project is None:
            raise EditRefused(self.refusal)
        return self.state.project

    @property
    def agent(self) -> AgentSpec:
        shown = self.state.archetype
        archetype = self.project.spec.archetypes.get(shown.name if shown else "")
        if archetype is None or archetype.agent is None:
            raise EditRefused("Select an agent first.")
        return archetype.agent

    def agent_files(self) -> AgentFiles:
        return AgentFiles(self.agent.at.file, self.project.document)

    def written(self, node: NodeSpec | None = None) -> WrittenNode:
        """A node on show, by default the chosen one, in its file's text as that is now."""
        project, node = self.project, node or self.state.chosen
        if node is None:
            raise EditRefused("Click a node first.")
        if not project.drafts and not project.is_loaded(node.at.file):
            with suppress(LoadError):  # then the outline stands in, and the session says why
                project.load()
        found = next((each for each in self._newest_nodes(node) if each.path == node.path), None)
        if found is None:
            raise EditRefused(f"'{node.name}' is no longer in the file")
        return node_at(project.document(found.at.file), found.at)

    def _newest_nodes(self, node: NodeSpec) -> tuple[NodeSpec, ...]:
        nodes, project = self.agent.nodes, self.project
        files = {each.at.file for each in nodes if each.path == node.path}
        is_loaded = not project.drafts and all(map(project.is_loaded, files))
        return nodes if is_loaded else outline(self.agent_files())

    def edit_node(self, verb: str, edit: Callable[[WrittenNode], WrittenNode]) -> None:
        """Edits the chosen node. `verb` has {} for its name."""
        node = self.written()
        self.commit_node(verb.replace("{}", node.name, 1), node.document, edit(node))

    def commit_node(self, words: str, base: YamlText, result: WrittenNode) -> None:
        at = result.at if result.route else None
        self.commit(words, self.texts(base, result.document), choose=at)

    def texts(self, base: YamlText, new: YamlText) -> dict[str, str]:
        """What `commit` takes, provided that the text which was edited is still the file's."""
        self.require_unchanged(base.file, base.text)
        return {base.file: new.text}

    def require_unchanged(self, file: str, text: str) -> None:
        if self.project.state(file).text != text:
            raise newer_edit(Path(file))

    def commit(
        self,
        words: str,
        texts: Mapping[str, str],
        *,
        choose: Position | None = None,
        restarts: bool = False,
        is_typed: bool = False,
    ) -> None:
        """Applies new texts of files as one step of undo, and reloads the session.

        `choose` is the position of the node to choose afterwards. With `restarts`, the run begins
        again. Text that `is_typed` is taken as it is, with no pack added to its `uses`.
        """
        project = self.project
        texts = {file: text for file, text in texts.items() if text != project.state(file).text}
        if not texts:
            return
        restarts |= self._draft_restarts and bool(project.drafts)
        self._draft_restarts = restarts
        owned = {file: project.own(file) for file in texts}
        step = self._step(words, restarts)
        change = project.apply(
            {owned[f]: text for f, text in texts.items()}, adds_packs=not is_typed
        )
        if choose and choose.file in texts:  # a line for `uses` may have been added above it
            file = owned[choose.file]
            added = project.state(file).text.count("\n") - texts[choose.file].count("\n")
            choose = Position(file, choose.line + added, choose.column)
        wrote = _wrote(change)
        self.state.undo.push(
            dataclasses.replace(step, files=change, run=step.run if wrote else None)
        )
        self._show(Restart() if restarts else Reload(), wrote)
        self._choose(choose, step.chosen)
        if project.faults:
            fault = project.faults[0]
            elsewhere = f"{fault.at.brief}: " * (fault.at.file not in owned.values())
            self.state.say(f"A draft, not saved: {elsewhere}{in_words(fault)}", "warning")
        else:
            is_copy = list(owned) != list(owned.values())
            names = (file if is_copy else Path(file).name for file in change)
            copy = ", a copy of the bundled file" * is_copy
            has_pack = any(project.state(owned[f]).text != text for f, text in texts.items())
            words += ", and added a pack to 'uses'" * has_pack
            self.state.say(f"{words[:1].upper()}{words[1:]}. Saved {', '.join(names)}{copy}.")

    def complaint(self, make: Callable[[], YamlText]) -> str:
        """What would be wrong with an edit, without making it. Older faults are left out."""
        try:
            new = make()
            _, faults = self.project.with_packs({new.file: new.text})
        except Error as error:
            return str(error)
        older = {fault.message for fault in self.project.faults}
        return next((in_words(fault) for fault in faults if fault.message not in older), "")

    def discard_drafts(self) -> None:
        step = self.state.undo_step("discarded the draft", False)
        self.state.undo.push(dataclasses.replace(step, files=self.project.discard_drafts()))
        self.state.refresh()
        self.state.choose_path(step.chosen)

    def tuned_params(self) -> dict[str, dict[str, object]]:
        """By archetype, the params whose values in the run have been changed from the files'."""
        frame, tuned = self.state.frame, {}
        for archetype in frame.scene.archetypes:
            now = frame.params.get(archetype.name, {})
            if changed := {k: v for k, v in now.items() if v != archetype.params.get(k)}:
                tuned[archetype.name] = changed
        return tuned

    def save_params(self) -> None:
        project, tuned = self.project, self.tuned_params()
        wanted = {
            n: {**each.params, **tuned.get(n, {})} for n, each in project.spec.archetypes.items()
        }
        texts, written = params.with_params(project.spec, wanted, project.document)
        if written:
            self.commit(f"set {', '.join(written)}", texts)
        else:
            self.state.say("No param has changed.")

    def unsaved(self) -> list[str]:
        """The work that closing the window would lose, in words."""
        if self.state.project is None:
            return []
        tuned = [f"{kind}.{name}" for kind, names in self.tuned_params().items() for name in names]
        found = [f"the draft of {Path(file).name}" for file in self.project.drafts]
        found += [f"what you typed in {Path(file).name}" for file in self.typed]
        return found + [f"the params {', '.join(tuned[:6])}"] * bool(tuned)

    def undo(self) -> None:
        self._go_back(self.state.undo.done, self.state.undo.undone, "Undone")

    def redo(self) -> None:
        self._go_back(self.state.undo.undone, self.state.undo.done, "Redone")

    def _go_back(self, source: list[UndoStep], target: list[UndoStep], verb: str) -> None:
        state = self.state
        if not source:
            raise EditRefused(f"There is nothing to be {verb.lower()}.")
        step = source.pop()  # one that a newer outside edit forbids must not block the older ones
        now = self._step(step.words, step.run is not None)
        change = self.project.revert(step.files) if step.files else {}
        wrote = _wrote(change)
        run = now.run if step.run is not None or wrote else None
        target.append(dataclasses.replace(now, files=change, run=run))
        if step.run is not None:
            self._show(Restore(step.run), True)
        self._show(Reload(), wrote if step.run is None else self._differs_from(step.sources))
        if step.archetype != now.archetype and step.files:
            state.show_archetype(step.archetype)
        state.choose_path(step.chosen)
        state.say(f"{verb}: {step.words}.")

    def _differs_from(self, sources: Mapping[str, str]) -> bool:
        try:
            return self.state.project is not None and self.project.load().sources != sources
        except LoadError:
            return True  # so that a reload reports it

    def _step(self, words: str, changes_run: bool) -> UndoStep:
        state = self.state
        has_future = state.status.tick < state.status.last
        return state.undo_step(words, changes_run or has_future)

    def _show(self, command: Reload | Restart | Restore, is_needed: bool) -> None:
        session = self.state.session
        if is_needed:
            session.send(command)
            session.run_until_idle()
        self.state.refresh()

    def _choose(self, at: Position | None, former: str) -> None:
        """Chooses the node at a position. In a subtree called twice, it keeps to the same call."""
        found = [node.path for node in self.state.nodes if node.at == at]
        steps = former.split("/")

        def shared_steps(path: str) -> int:
            return sum(a == b for a, b in zip(path.split("/"), steps, strict=False))

        self.state.choose_path(max(found, key=shared_steps, default=former))


def _wrote(change: FileChanges) -> bool:
    return any(old.source.data != new.source.data for old, new in change.values())
