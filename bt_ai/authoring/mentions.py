"""Which events, metrics and attributes a game's YAML and Python could ever produce or read.

It lets a test refuse a misspelt name, which would make a `never` pass. Python is only read, not
run, so wherever it builds a name as it runs, any name gets the benefit of the doubt.
"""

from __future__ import annotations

import ast
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from bt_ai.authoring.own_python import (
    bt_ai_folders,
    is_within,
    own_search_path,
    syntax_of,
    with_imports,
)
from bt_ai.declarations.pack import functions_of
from bt_ai.errors import UsageError
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.scenario.spec import ScenarioSpec

_LOOK_UPS = ("getattr", "hasattr", "vars", "attrgetter", "__dict__")


class Mentions:
    """The names in an agent's or a scenario's files, and in any `more` functions and classes."""

    def __init__(
        self,
        spec: AgentSpec | ScenarioSpec,
        more: Iterable[object] = (),
        others: Iterable[AgentSpec] = (),
    ) -> None:
        self._spec = spec
        self._agents = spec.agents() if isinstance(spec, ScenarioSpec) else [spec, *others]
        self._packs = [*spec.packs, *(pack for agent in self._agents for pack in agent.packs)]
        self._more = list(more)

    def require_event(self, name: str, noun: str = "event") -> None:
        """Raises UsageError if nothing can give an event or a metric of this name."""
        declared = [n.word for agent in self._agents for n in agent.nodes if n.type == "emit"]
        declared += [metric for pack in self._packs for metric in pack.metrics]
        if name in declared or self._python.may_emit(name):
            return
        # A bundled pack may name an event after a kind.
        if self._python.texts and name in self._kinds():
            return
        fix = suggest(name, [*declared, *self._python.texts], f"Add 'emit: {name}' to a tree.")
        if name.startswith("shared."):
            fix = f"Write {name} by itself."
        raise UsageError(f"nothing produces the {noun} '{name}'", fix=fix)

    def require_read(self, owner: str, name: str, also: Iterable[Expr] = ()) -> None:
        """Raises UsageError if nothing reads `self.NAME` or `shared.NAME`, by `owner`."""
        parts = [*also, *(part for agent in self._agents for part in agent.expressions())]
        read = [part.value for part in parts if part.op == owner and part.value]
        if name in read or self._python.looks_names_up or name in self._python.words:
            return
        # A field of `self` that was passed on, or a word that a leaf is given.
        if not self._is_in_yaml(name):
            fix = suggest(name, read, "Remove it.")
            raise UsageError(f"nothing reads {owner}.{name}", fix=fix)

    def _is_in_yaml(self, name: str) -> bool:
        pattern = re.compile(rf"(?<=\.){re.escape(name)}\b")
        return any(map(pattern.search, self._spec.sources.values()))

    def _kinds(self) -> list[str]:
        return self._spec.kinds() if isinstance(self._spec, ScenarioSpec) else []

    @cached_property
    def _python(self) -> _PythonText:
        owners = [leaf.function for agent in self._agents for leaf in agent.leaves.values()]
        return _PythonText([*owners, *functions_of(self._packs), *self._more])


class _PythonText:
    """The strings and identifiers in the source of some functions, and in what that imports."""

    def __init__(self, owners: Iterable[object]) -> None:
        self.texts: set[str] = set()
        self.words: set[str] = set()
        self.emits_any_name = self.looks_names_up = False
        self._patterns: list[str] = []
        files = set(map(_file_of, owners))
        if None in files:
            self.emits_any_name = self.looks_names_up = True
        core, *packs = bt_ai_folders()
        bundled = {file.parent for file in files if file and is_within(file, packs)}
        for file in (file for folder in bundled for file in folder.glob("*.py")):
            self._read(file, is_bundled=True)
        own = [file for file in files if file and not is_within(file, [core, *packs])]
        for file in with_imports(own, [*(file.parent for file in own), *own_search_path()]):
            self._read(file, is_bundled=False)

    def may_emit(self, name: str) -> bool:
        is_built = any(re.fullmatch(pattern, name) for pattern in self._patterns)
        return self.emits_any_name or name in self.texts or is_built

    def _read(self, file: Path, is_bundled: bool) -> None:
        for node in ast.walk(syntax_of(file) or ast.Pass()):
            word = getattr(node, "attr", None) or getattr(node, "id", None)
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.texts.add(node.value)
                word = node.value
            elif isinstance(node, ast.JoinedStr) and any(_fixed_parts(node)):
                self._patterns.append(".*".join(map(re.escape, _fixed_parts(node))))
            elif isinstance(node, ast.Call) and _is_attribute(node.func, "update"):
                self.texts.update(keyword.arg for keyword in node.keywords if keyword.arg)
            if word and not is_bundled:
                self.words.add(word)
                self.looks_names_up |= word in _LOOK_UPS
            self.emits_any_name |= not is_bundled and _has_a_computed_name(node)


def _file_of(owner: object) -> Path | None:
    """The source file of a function or class. None if it has none, as when typed at a prompt."""
    owner = inspect.unwrap(getattr(owner, "func", owner))  # type: ignore[arg-type]
    file = getattr(sys.modules.get(getattr(owner, "__module__", "")), "__file__", None)
    return Path(file) if file and file.endswith(".py") else None


def _fixed_parts(text: ast.JoinedStr) -> Iterator[str]:
    return (str(part.value) if isinstance(part, ast.Constant) else "" for part in text.values)


def _is_attribute(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == name


def _has_a_computed_name(node: ast.AST) -> bool:
    if isinstance(node, ast.Call) and _is_attribute(node.func, "emit"):
        return not (node.args and isinstance(node.args[0], ast.Constant))
    is_metric = isinstance(node, ast.Subscript) and _is_attribute(node.value, "metrics")
    return is_metric and not isinstance(getattr(node, "slice", None), ast.Constant)


def metrics_in(expr: Expr) -> Iterator[Expr]:
    """The name in each call of `metric`, where it is written out."""
    calls = (part for part in expr.walk() if part.op == "call" and part.value == "metric")
    return (call.args[0] for call in calls if call.args and call.args[0].literal)
