"""What is installed: packs, and folders of agents and scenarios, found through entry points."""

from __future__ import annotations

import functools
import importlib.util
import sys
from contextlib import suppress
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from pathlib import Path

from bt_ai.declarations.pack import Pack
from bt_ai.errors import UsageError
from bt_ai.files import YAML_SUFFIXES
from bt_ai.language import editions
from bt_ai.language.diagnostics import suggest

PACKS = "bt_ai.packs"
SCENARIOS = "bt_ai.scenarios"


def _installed(group: str) -> EntryPoints:
    return _scan(tuple(sys.path))[group]


@functools.lru_cache(maxsize=4)
def _scan(path: tuple[str, ...]) -> dict[str, EntryPoints]:
    """Reads every installed distribution, which is too slow to do for each `uses`."""
    return {group: entry_points(group=group) for group in (PACKS, SCENARIOS)}


def _is_the_users(entry: EntryPoint) -> bool:
    """Of two with one name the user's wins, so that bt-ai may bundle more and break nothing."""
    return not entry.module.startswith("bt_ai.")


def pack_names() -> list[str]:
    return sorted(_installed(PACKS).names)


def load_pack(name: str) -> Pack:
    installed = _installed(PACKS)
    if name not in installed.names:
        raise UsageError(f"no pack named '{name}' is installed. {suggest(name, pack_names())}")
    try:
        pack = max((each for each in installed if each.name == name), key=_is_the_users).load()
    except Exception as error:
        raise UsageError(f"the pack '{name}' cannot be imported: {error!r}") from error
    if not isinstance(pack, Pack):
        raise UsageError(f"the entry point of the pack '{name}' does not name a Pack")
    return pack


def pack_with(leaf: str) -> str | None:
    for name in pack_names():
        with suppress(UsageError):
            if leaf in load_pack(name).leaves:
                return name
    return None


def pack_with_body_field(field: str) -> str | None:
    for name in pack_names():
        with suppress(UsageError):
            if any(column.body and column.name == field for column in load_pack(name).columns):
                return name
    return None


def folders() -> list[Path]:
    found = []
    for entry in sorted(
        _installed(SCENARIOS), key=lambda each: (not _is_the_users(each), each.name)
    ):
        package = importlib.util.find_spec(entry.module)
        found += [Path(place) for place in (package and package.submodule_search_locations) or ()]
    return found


def scenarios() -> dict[str, Path]:
    """Bundled scenarios by name: each `GAME/NAME.scenario.yaml` of an installed folder."""
    files = (file for folder in folders() for file in sorted(folder.glob("*/*.scenario.yaml")))
    found: dict[str, Path] = {}
    for file in files:
        found.setdefault(file.name.removesuffix(".scenario.yaml"), file)
    return found


def locate(written: str | Path, beside: Path = Path()) -> Path:
    """A path relative to `beside`, or else a bundled file such as `GAME/AGENT.yaml`."""
    return editions.substitute(_found(Path(str(written).replace("\\", "/")), beside))


def _found(relative: Path, beside: Path) -> Path:
    with suppress(OSError, ValueError):
        if not (beside / relative).exists():
            for folder in folders():
                if (folder / relative).is_file():
                    return folder / relative
    return beside / relative


def locate_scenario(name: str | Path) -> Path:
    """A file, a folder with one scenario in it, or else a bundled scenario's name."""
    path = locate(name)
    if path.suffix.lower() in YAML_SUFFIXES or path.is_file():
        return path
    inside = sorted(Path(name).glob("*.scenario.yaml"))
    named = [file for file in inside if file.name == f"{Path(name).name}.scenario.yaml"]
    if named or len(inside) == 1:
        return editions.substitute((named or inside)[0])
    bundled = scenarios()
    if inside and str(name) not in bundled:
        raise UsageError(f"'{name}' holds several scenarios. Name one, such as {inside[0]}.")
    if str(name) not in bundled:
        fix = suggest(str(name), bundled)
        raise UsageError(f"'{name}' is neither a file nor a bundled scenario. {fix}")
    return editions.substitute(bundled[str(name)])
