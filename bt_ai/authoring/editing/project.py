"""The files that the editor has open. An edit that loads is written; any other is a draft."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

from bt_ai import instruments
from bt_ai.authoring.editing import bundled, fragments
from bt_ai.authoring.editing.edited_scene import EditedScene, is_placeholder, placeholder
from bt_ai.authoring.editing.source_file import SourceFile, newer_edit
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language import catalogue
from bt_ai.language.diagnostics import Diagnostic, LoadError, Position
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.language.yaml.text import tidy


class FileState(NamedTuple):
    """A file as it is on disk, and the draft that stands in its place, if there is one."""

    source: SourceFile
    draft: str | None = None

    @property
    def text(self) -> str:
        return self.source.text if self.draft is None else self.draft


FileChanges: TypeAlias = Mapping[str, tuple[FileState, FileState]]
"""Each file that an edit touched, before it and after."""


class Project:
    """A scenario's files, with the drafts of those whose edits do not load yet."""

    def __init__(self, scene: EditedScene, *, may_be_faulty: bool = False) -> None:
        """Raises LoadError, unless it `may_be_faulty` and the fault is in a file to mend."""
        self.scene = scene
        self.drafts: dict[str, FileState] = {}
        self.faults: tuple[Diagnostic, ...] = ()
        """Why the drafts are not written."""
        self.revision = 0
        """Changes whenever a text may have."""
        self._home: Path | None = None
        """Where a bundled scenario was copied to."""
        try:
            spec = scene.load()
        except LoadError as error:
            if not (may_be_faulty and Path(error.diagnostics[0].at.file).is_file()):
                raise
            spec = placeholder(scene.name)
        self.spec = spec
        """As the files were when they last loaded."""

    @property
    def has_loaded(self) -> bool:
        return not is_placeholder(self.spec)

    def load(self) -> ScenarioSpec:
        """Loads the scene from the disk. A session reads its files through this."""
        self.revision += 1
        self.spec = self.scene.load()
        return self.spec

    def state(self, file: str) -> FileState:
        return self.drafts.get(file) or FileState(SourceFile(file))

    def document(self, file: str) -> YamlText:
        return YamlText(self.state(file).text, file)

    def is_loaded(self, file: str) -> bool:
        """Whether the positions in `spec` are those of this file's text now."""
        return tidy(self.state(file).text) == self.spec.sources.get(file)

    def check(self, texts: Mapping[str, str]) -> tuple[Diagnostic, ...]:
        """The errors that the files would have with these texts, and with the drafts."""
        unsaved = {file: state.text for file, state in self.drafts.items()} | dict(texts)
        by_path = {Path(file).resolve(): text for file, text in unsaved.items()}
        tools = dataclasses.replace(instruments.current.get(), unsaved=by_path)
        token = instruments.current.set(tools)
        try:
            self.scene.load(is_trial=True)
        except LoadError as error:
            return error.diagnostics
        finally:
            instruments.current.reset(token)
        return ()

    def with_packs(self, texts: Mapping[str, str]) -> tuple[dict[str, str], tuple[Diagnostic, ...]]:
        """Checks the texts, having added to `uses` each installed pack whose leaves they name."""
        texts = dict(texts)
        while True:
            faults, before = self.check(texts), dict(texts)
            for fault in faults:
                pack = catalogue.pack_with(fault.missing.name) if fault.missing else None
                if pack and fault.at.file in texts:
                    texts[fault.at.file] = _using(YamlText(texts[fault.at.file]), pack).text
            if texts == before:
                return texts, faults

    def own(self, file: str) -> str:
        """The file to edit for this one: itself, or if it is bundled a copy that is now in use."""
        if not bundled.installed_as(file):
            return file
        scene, top, relative = self.scene, Path(self.spec.at.file), bundled.installed_as(file)
        assert relative
        if bundled.installed_as(top):
            main = top.with_name(Path(scene.name).name) if scene.is_agent else top
            scene.name = str(bundled.copy_game(str(main), Path()))
            self._home = Path()
        copy = (self._home or top.parent) / relative
        if not any(_is_same(name, copy) for name in self.load().sources):
            bundled.copy_game(file, self._home or top.parent)
        if used := next((name for name in self.load().sources if _is_same(name, copy)), None):
            return used
        raise EditRefused(f"{file} is bundled, and is named by its full path. Name {copy} instead.")

    def apply(self, texts: Mapping[str, str], *, adds_packs: bool = True) -> FileChanges:
        """Writes these texts and all the drafts if they load. If not, they are drafts too."""
        before = {file: self.state(file) for file in {*texts, *self.drafts}}
        texts, faults = self.with_packs(texts) if adds_packs else (texts, self.check(texts))
        wanted = {file: texts.get(file, state.text) for file, state in before.items()}
        changed = {file: text for file, text in wanted.items() if text != before[file].source.text}
        encoded = {file: before[file].source.encoded(text) for file, text in changed.items()}
        self.drafts = {file: FileState(before[file].source, changed[file]) for file in changed}
        self.faults, self.revision = faults or self._conflicts(), self.revision + 1
        try:
            for file, data in encoded.items() if not self.faults else ():
                before[file].source.write(data)
                del self.drafts[file]
        except (EditRefused, OSError) as error:
            self.faults = (Diagnostic(Position(file, 0), f"it could not be written: {error}"),)
        if not self.drafts:
            self.faults = ()
        after = {file: self.state(file) for file in changed}
        return {file: (old, after.get(file, FileState(old.source))) for file, old in before.items()}

    def discard_drafts(self) -> FileChanges:
        drafts, self.drafts, self.faults = self.drafts, {}, ()
        self.revision += 1
        return {file: (state, FileState(state.source)) for file, state in drafts.items()}

    def revert(self, change: FileChanges) -> FileChanges:
        """Undoes a change byte for byte, and returns the change that redoes it."""
        writes = [file for file, (old, new) in change.items() if old.source.data != new.source.data]
        for file in writes:
            if SourceFile(file).data != change[file][1].source.data:
                raise newer_edit(Path(file))
        for file, (old, new) in change.items():
            if file in writes:
                new.source.write(old.source.data)
            self.drafts.pop(file, None)
            if old.draft is not None:
                self.drafts[file] = old
        self.faults = (self.check({}) or self._conflicts()) if self.drafts else ()
        self.revision += 1
        return {file: (new, old) for file, (old, new) in change.items()}

    def _conflicts(self) -> tuple[Diagnostic, ...]:
        message = "the file has been edited outside since this draft began, so nothing was saved"
        return tuple(
            Diagnostic(Position(file, 0), message, "Copy what you need, and discard the draft.")
            for file, state in self.drafts.items()
            if not Path(file).is_file() or Path(file).read_bytes() != state.source.data
        )


def _is_same(name: str, path: Path) -> bool:
    return Path(name).resolve() == path.resolve()


def _using(document: YamlText, pack: str) -> YamlText:
    if any(document.at(route).text.lower() == pack for route in document.items(("uses",))):
        return document
    if document.items(("uses",)):
        return document.insert(("uses",), None, fragments.from_text(pack))
    heads = [key for key in document.root.keys if key.lower() in ("agent", "doc", "extends")]
    return document.put(("uses",), fragments.from_value([pack]), len(heads))
