"""All that the runs of a sweep have in common, as plain data that can be sent to a worker."""

from __future__ import annotations

import hashlib
import json
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import bt_ai
from bt_ai.authoring.lint.python_hints import files_of
from bt_ai.authoring.offered import import_leaves, split_name
from bt_ai.language import catalogue
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.scenario.reader import load_scenario
from bt_ai.language.scenario.settings import Typed
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.sweep.grid import Grid

_PLAYING_PARTS = ("language", "runtime", "world", "crowd", "simulation")


@dataclass(frozen=True)
class Plan:
    """Its paths are absolute ones, on the machine where the sweep was started."""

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
    python: dict[str, str]
    """The user's own Python files, with their bytes read as Latin-1 so that none is changed."""
    installed: str
    """A hash of the installed code that it runs on."""

    def fingerprint(self) -> str:
        """Equal for two plans that give the same runs, wherever their files lie."""
        texts = sorted((Path(file).name, text) for file, text in (self.yaml | self.python).items())
        chosen = [
            Path(self.scenario).name,
            [(Path(place).name, member) for place, member in self.leaves],
        ]
        parts = [texts, chosen, self.settings, self.ticks, self.engine, self.installed]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def make_plan(
    scenario: str,
    grid: Grid,
    settings: Mapping[str, str],
    ticks: int | None,
    engine: str,
    leaves: Iterable[str],
    allow_python: bool,
) -> Plan:
    """Raises LoadError for a bad file or grid value, before anything is run."""
    options = LoadOptions(import_leaves(leaves), allow_python)
    spec = load_scenario(scenario, options, typed(settings))
    for key, values in grid.axes.items():
        for value in values:
            load_scenario(scenario, options, typed({**settings, key: value}))
    named = [
        (str(Path(place).absolute()) if is_file(place) else place, member)
        for place, member in map(split_name, leaves)
    ]
    python = _own_python([*spec.python_files, *(place for place, _ in named if is_file(place))])
    return Plan(
        name=spec.name,
        folder=str(Path.cwd()),
        scenario=str(catalogue.locate_scenario(scenario).absolute()),
        settings={key: str(value) for key, value in settings.items()},
        ticks=spec.default_ticks() if ticks is None else ticks,
        engine=engine,
        leaves=named,
        allow_python=allow_python,
        yaml={str(Path(file).absolute()): text for file, text in spec.sources.items()},
        python={str(file): file.read_bytes().decode("latin-1") for file in python},
        installed=installed_hash(spec, python),
    )


def typed(settings: Mapping[str, str]) -> dict[str, Typed]:
    return {key: Typed(value) for key, value in settings.items()}


def is_file(place: str) -> bool:
    return place.lower().endswith(".py")


def installed_hash(spec: ScenarioSpec, own: Iterable[Path]) -> str:
    """Of the source of the engines and the packs, which may change with no change of version."""
    owners = [leaf.function for pack in spec.packs for leaf in pack.leaves.values()]
    owners += [system for pack in spec.packs for _, system in pack.systems]
    owners += [metric for pack in spec.packs for metric in pack.metrics.values()]
    by_module = {owner.__module__: owner for owner in owners}
    files = {file.resolve() for owner in by_module.values() for file in files_of(owner)}
    core = Path(bt_ai.__file__).resolve().parent
    files.update(file for part in _PLAYING_PARTS for file in (core / part).glob("*.py"))
    files -= {file.resolve() for file in own}
    texts = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in files if file.is_file())
    return hashlib.sha256(b"\0".join([bt_ai.__version__.encode(), *texts])).hexdigest()


def _own_python(named: Iterable[str]) -> list[Path]:
    """These files, and the modules now imported from beside them or from the current folder."""
    files = [Path(file).absolute() for file in named]
    folders = {Path.cwd(), *(file.parent.resolve() for file in files)}
    installed = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")}
    for name, module in list(sys.modules.items()):
        file = Path(str(getattr(module, "__dict__", {}).get("__file__") or ""))
        depth = name.count(".") + (file.stem == "__init__")
        if file.suffix == ".py" and len(file.parents) > depth and name.split(".")[0] != "bt_ai":
            is_importable = file.parents[depth] in folders - installed
            if is_importable and name != "__main__":
                files.append(file)
    return list(dict.fromkeys(files))
