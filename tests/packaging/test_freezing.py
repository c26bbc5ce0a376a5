"""What PyInstaller's hooks go by. A whole build is too slow for the suite."""

import ast
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

import bt_ai
from bt_ai.freezing import look_where_installed, modules_used


@pytest.mark.parametrize(
    ("program", "more"),
    [
        ("import bt_ai", []),
        ("from bt_ai import Group", ["bt_ai.runtime.group"]),
        ("class A:\n def go(self): return bt_ai.Simulation.load", ["bt_ai.simulation.simulation"]),
    ],
)
def test_only_the_names_that_a_game_mentions_are_shipped(program, more):
    assert modules_used([compile(program, "game", "exec")]) == ["bt_ai.runtime.brain", *more]


def test_each_hook_is_found_and_is_for_a_module_that_exists():
    (folder,) = entry_points(group="pyinstaller40", module="bt_ai.freezing")["hook-dirs"].load()()
    modules = [file.stem.removeprefix("hook-") for file in Path(folder).glob("hook-*.py")]
    assert "bt_ai" in modules
    assert [name for name in modules if find_spec(name) is None] == []


def test_type_checkers_are_told_every_public_name_and_its_home():
    stub = ast.parse(Path(bt_ai.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    homes = {alias.asname: node.module for node in imports for alias in node.names}
    assert sorted(homes) == sorted(bt_ai.__all__)
    assert bt_ai._HOMES.items() <= homes.items()


def test_pyinstaller_is_told_where_a_package_lies_even_in_an_editable_install():
    search = SimpleNamespace(module_name="bt_ai.behaviours", search_dirs=[])
    look_where_installed(search)
    assert Path(*search.search_dirs, "behaviours", "steering").is_dir()
