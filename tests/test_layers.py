"""Imports point one way, and the core knows no game."""

import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BASE = {"errors", "limits", "chance", "instruments", "plain", "events", "files", "declarations"}
BASE |= {"outputs", "shell", "fonts", "batches"}
ABOVE = {
    "language": [],
    "level": ["language", "world"],
    "scenario": ["level"],
    "authoring": ["scenario"],
    "runtime": ["language"],
    "world": [],
    "packs": ["world"],
    "crowd": ["runtime", "world"],
    "simulation": ["crowd", "scenario"],
    "frames": ["runtime"],
    "recording": ["frames"],
    "render": ["frames", "world"],
    "capture": ["recording", "render", "simulation"],
    "session": ["misbehaviour", "authoring", "capture", "render"],
    "link": ["session"],
    "testing": ["misbehaviour", "capture", "render", "authoring"],
    "misbehaviour": ["simulation"],
    "hunt": ["testing", "sweep"],
    "sweep": ["simulation", "authoring"],
    "cli": ["hunt", "link", "testing", "sweep", "packs"],
    "freezing": ["language"],
    "__main__": ["cli"],
    "__init__": ["link"],
    "behaviours": ["packs"],
    "debugger": ["link", "testing"],
}


def reachable(layer):
    """A circle among the layers would make this recurse for ever."""
    return {layer}.union(*map(reachable, ABOVE.get(layer, [])))


def sources(*folders):
    files = (file for folder in folders for file in sorted((ROOT / folder).rglob("*.py")))
    return [file for file in files if "starter" not in file.parts]


def layer_of(parts):
    """Scenarios stand on levels, which use the rest of the language for their errors."""
    if parts[0] != "bt_ai":
        return parts[0]
    return "scenario" if list(parts[1:3]) == ["language", "scenario"] else parts[1]


def layers_imported(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and not node.level:
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (layer_of(name.split(".")) for name in names if name.startswith("bt_ai."))


def test_each_layer_imports_only_those_that_it_stands_on():
    strays = []
    for file in sources("bt_ai", "behaviours", "debugger"):
        layer = layer_of(file.relative_to(ROOT).with_suffix("").parts)
        allowed = {"packs"} if layer == "behaviours" else reachable(layer) | BASE | {"__version__"}
        strays += [
            f"{file.relative_to(ROOT)}: {name}" for name in set(layers_imported(file)) - allowed
        ]
    assert strays == []


def modules_imported(file):
    """At its top level, so not only for annotations or inside a function."""
    package = file.relative_to(ROOT).parts[:-1]
    for node in ast.parse(file.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            parts = [*above, *filter(None, (node.module or "").split("."))]
            for end in ([], *([alias.name] for alias in node.names)):
                yield ROOT.joinpath(*parts, *end).with_suffix(".py")


def test_no_modules_import_each_other_in_a_circle():
    graph = {file: set(modules_imported(file)) for file in sources("bt_ai", "debugger")}
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= graph.keys()


def test_every_module_and_class_says_what_it_is():
    silent = [
        f"{file.relative_to(ROOT)}: {getattr(node, 'name', '')}"
        for file in sources("bt_ai", "behaviours", "debugger")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Module | ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert silent == []


def test_no_games_name_is_in_the_core_or_the_debugger():
    words = re.compile(r"canister|berzerk|\botto\b|pheromone|\bboid|tailgunner", re.IGNORECASE)
    files = [file for file in sources("bt_ai", "debugger") if "cli" not in file.parts]
    assert [file.name for file in files if words.search(file.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import bt_ai", ["dearpygui", "py_trees", "numpy"]),
        ("import bt_ai; bt_ai.loads('{agent: a, tree: idle}').brain().tick()", ["numpy"]),
        ("import bt_ai; bt_ai.Simulation.load('ripoff').step()", ["dearpygui", "numba", "scipy"]),
        ("import bt_ai.recording.diff, bt_ai.render.pictures", ["py_trees", "bt_ai.world.world"]),
    ],
)
def test_nothing_heavy_is_loaded_before_it_is_needed(code, absent):
    probe = f"{code}; import sys; print([name for name in {absent} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "[]"
