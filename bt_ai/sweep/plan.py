"""All that the runs of a sweep have in common, as plain data that can be sent to a worker."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import bt_ai
from bt_ai.authoring.lint.python_hints import files_of
from bt_ai.authoring.offered import import_leaves, split_name
from bt_ai.authoring.own_python import bt_ai_folders, is_own, own_search_path, with_imports
from bt_ai.declarations.pack import functions_of
from bt_ai.language import catalogue
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.scenario.reader import load_scenario
from bt_ai.language.scenario.settings import SettingText
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.sweep.grid import SettingsGrid

_NOT_IN_A_RUN = {"agents_yaml", "cli", "debugger", "link", "render", "session"}
"""The parts of bt-ai that cannot change a run's result."""


@dataclass(frozen=True)
class SweepPlan:
    """The scenario that each run of a sweep loads, and how long it runs.

    Its paths are absolute, on the sweep's own machine.
    """

    name: str
    folder: str
    scenario: str
    settings: dict[str, str]
    ticks: int
    engine: str
    leaves: list[tuple[str, str]]
    """Each --leaves: a file or a module, and the name in it if any."""
    allow_python: bool
    yaml: dict[str, str]
    files: dict[str, str]
    """The user's other files, with their bytes read as Latin-1 so that none is changed."""
    needed: list[str]
    """Those of `files` that the scenario is known to need. Others were merely imported by now."""
    search_path: list[str]
    installed: str
    """A hash of the installed code that it runs on."""
    worker: str = "bt_ai.sweep.measuring"
    """The module that plays each run."""
    options: dict[str, str] = field(default_factory=dict)
    """What that module needs to know: for a sweep, the expressions of the user's metrics."""

    def fingerprint(self) -> str:
        """A hash that is equal for two plans that start alike, wherever they lie."""
        texts = self.yaml | {file: self.files[file] for file in self.needed}
        named = sorted((self._relative(file), text) for file, text in texts.items())
        leaves = [
            (self._relative(at) if is_python_file(at) else at, name) for at, name in self.leaves
        ]
        parts = [named, Path(self.scenario).name, leaves, list(self.settings.items()), self.ticks]
        parts += [self.engine, self.installed, self.worker, self.options]
        parts += [version("numpy"), os.environ.get("PYTHONPATH", "")]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    def _relative(self, file: str) -> str:
        try:
            return Path(os.path.relpath(file, Path(self.scenario).parent)).as_posix()
        except ValueError:  # it is on another drive
            return file


def make_plan(
    scenario: str,
    grid: SettingsGrid,
    settings: Mapping[str, str],
    ticks: int | None,
    engine: str,
    leaves: Iterable[str],
    allow_python: bool,
) -> tuple[SweepPlan, ScenarioSpec]:
    """Raises LoadError for a bad file or grid value, before anything is run."""
    options = LoadOptions(import_leaves(leaves), allow_python)
    spec = load_scenario(scenario, options, typed(settings))
    for key, values in grid.axes.items():
        for value in values:
            load_scenario(scenario, options, typed({**settings, key: value}))
    named = [
        (str(Path(place).absolute()) if is_python_file(place) else place, member)
        for place, member in map(split_name, leaves)
    ]
    roots = [Path(file).absolute() for file in spec.python_files]
    roots += [file for place, _ in named if (file := _file_of(place))]
    search_path = own_search_path()
    folders = [*(file.resolve().parent for file in roots), Path.cwd(), *search_path]
    needed = with_imports(roots, list(dict.fromkeys(folders)))
    python = [*needed, *(_imported_so_far() if roots else ())]
    plan = SweepPlan(
        name=spec.name,
        folder=str(Path.cwd()),
        scenario=str(catalogue.locate_scenario(scenario).absolute()),
        settings={key: str(value) for key, value in settings.items()},
        ticks=spec.default_ticks() if ticks is None else ticks,
        engine=engine,
        leaves=named,
        allow_python=allow_python,
        yaml={str(Path(file).absolute()): text for file, text in spec.sources.items()},
        files=_contents(python, roots),
        needed=list(map(str, needed)),
        search_path=list(map(str, search_path)),
        installed=installed_hash(spec, python),
    )
    return plan, spec


def typed(settings: Mapping[str, str]) -> dict[str, SettingText]:
    return {key: SettingText(value) for key, value in settings.items()}


def is_python_file(place: str) -> bool:
    return place.lower().endswith(".py")


def installed_hash(spec: ScenarioSpec, own: Iterable[Path]) -> str:
    """A hash of the engines' and the packs' source, which may change within one version."""
    owners = [leaf.function for pack in spec.packs for leaf in pack.leaves.values()]
    owners += functions_of(spec.packs)
    by_module = {owner.__module__: owner for owner in owners}
    files = {file.resolve() for owner in by_module.values() for file in files_of(owner)}
    for folder in bt_ai_folders():
        inside = folder.rglob("*.py")
        files.update(f for f in inside if f.relative_to(folder).parts[0] not in _NOT_IN_A_RUN)
    files -= {file.resolve() for file in own}
    texts = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in files if file.is_file())
    return hashlib.sha256(b"\0".join([bt_ai.__version__.encode(), *texts])).hexdigest()


def _file_of(place: str) -> Path | None:
    """The file of a `--leaves` that has been imported. None for an installed module."""
    name = place if is_python_file(place) else getattr(sys.modules.get(place), "__file__", None)
    return Path(name) if name and (is_python_file(place) or is_own(Path(name))) else None


def _imported_so_far() -> Iterator[Path]:
    """The user's modules, among them those imported by a name that was computed."""
    for name, module in list(sys.modules.items()):
        file = Path(str(getattr(module, "__dict__", {}).get("__file__") or ""))
        is_ours = name.split(".")[0] in ("bt_ai", "__main__")
        if file.suffix == ".py" and not is_ours and is_own(file) and file.is_file():
            yield file.absolute()


def _contents(files: Iterable[Path], roots: Iterable[Path]) -> dict[str, str]:
    """The text of each file.

    One beside a linked file is also put beside the link, for a cluster.
    """
    links = {root.resolve().parent: root.parent for root in roots}
    contents = {str(file): file.read_bytes().decode("latin-1") for file in files}
    for name, text in list(contents.items()):
        for real, link in links.items():
            if Path(name).is_relative_to(real):
                contents.setdefault(str(link / Path(name).relative_to(real)), text)
    return contents
