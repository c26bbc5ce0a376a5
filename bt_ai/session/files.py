"""A live session's files: which are the newest that loaded, and whether they have been saved."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from bt_ai.authoring.editing.source_file import SourceFile
from bt_ai.errors import UsageError
from bt_ai.files import file_stamps
from bt_ai.language.diagnostics import LoadError
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.session.file_watcher import FileWatcher

FilesState = tuple[ScenarioSpec, dict[str, tuple[int, int] | None]]


class Files:
    """A scenario's files: the newest spec that loaded, the last error, and a watch for saves."""

    def __init__(self, read: Callable[[], ScenarioSpec], spec: ScenarioSpec, watch: bool) -> None:
        self.spec = spec
        self.error: LoadError | None = None
        self._read, self._watches = read, watch
        self._code = file_stamps(spec.python_files)
        self._faulty: list[str] = []
        self._watcher: FileWatcher | None = None
        self._watch([*spec.sources, *spec.python_files])

    def were_saved(self) -> bool:
        if self._watcher is None or not self._watcher.saved.is_set():
            return False
        self._watcher.saved.clear()
        return True

    def read(self) -> bool:
        """Loads the files again, and tells whether they have changed.

        An error is kept in `error`.
        """
        try:
            spec = self._read()
        except LoadError as error:
            self.error = error
            self._faulty = [fault.at.file for fault in error.diagnostics]
            self._watch(self._faulty)
            return False
        code, self.error = file_stamps(spec.python_files), None
        if spec.sources == self.spec.sources and code == self._code:
            return False
        self.spec, self._code = spec, code
        self._watch([*spec.sources, *spec.python_files])
        return True

    def state(self) -> FilesState:
        return self.spec, self._code

    def restore(self, state: FilesState) -> None:
        """Goes back to an earlier state, so that files which were put back do not seem changed."""
        (self.spec, self._code), self.error = state, None

    def text_of(self, file: str) -> str:
        if file not in self.spec.sources and file not in self._faulty:
            raise UsageError(f"{file} is not one of this scenario's files")
        return SourceFile(file).text

    def close(self) -> None:
        if self._watcher is not None:
            self._watcher.close()

    def _watch(self, names: list[str]) -> None:
        old = self._watcher
        files = {name for name in names if Path(name).is_file()} | (old.files if old else set())
        if self._watches and files and (old is None or files != old.files):
            self._watcher = FileWatcher(files)
            if old is not None:
                old.close()
                self._watcher.saved.set()  # in case of a save while the two changed over
