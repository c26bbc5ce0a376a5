"""The leaves and subtrees that one agent may use, gathered from `uses` and `leaves=`."""

from __future__ import annotations

import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from inspect import unwrap
from pathlib import Path
from typing import Any

from bt_ai import limits
from bt_ai.declarations.leaves import Leaf
from bt_ai.declarations.pack import Pack, clash_among, with_requirements
from bt_ai.errors import UsageError
from bt_ai.language import catalogue
from bt_ai.language.agent import python_leaves
from bt_ai.language.agent.grammar import LIBRARY_KEYS, RESERVED, SUBTREE_KEYS
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.language.expressions.scope import declared_name
from bt_ai.language.yaml.misindented import report_misindented
from bt_ai.language.yaml.reader import read_file
from bt_ai.language.yaml.values import Scalar, Value, as_items, as_pairs, as_text, fields, is_empty

LATER_PACKS = ("navigation", "perception", "combat", "controls")
"""Those bundled after 0.1, whose words a user may already have given another meaning."""


@dataclass(frozen=True)
class LoadOptions:
    """What the caller of `load` gives beside the file."""

    leaves: tuple[Any, ...] = ()
    """These win over a pack's or a file's leaf of the same name."""
    allow_python: bool = True
    setup: Mapping[str, Any] = field(default_factory=dict)
    """Keywords for the `setup` of py_trees Behaviours."""


@dataclass(frozen=True)
class Subtree:
    """A named tree as written. It is read anew at each call."""

    name: str
    at: Position
    doc: str
    params: dict[str, Value]
    tree: Value
    children: tuple[str, ...] = ()
    blackboard: dict[str, Value] = field(default_factory=dict)

    @property
    def arguments(self) -> list[str]:
        return [*self.params, *self.children]


class Vocabulary:
    """The leaves, subtrees and packs that one agent may use."""

    def __init__(self, report: Report, options: LoadOptions, at: Position) -> None:
        self.leaves: dict[str, Leaf] = {}
        self.subtrees: dict[str, Subtree] = {}
        self.packs: list[Pack] = []
        self.python_files: list[str] = []
        self._report, self._options = report, options
        self._origins: dict[str, str] = {}
        self._libraries: set[Path] = set()
        self._elsewhere: dict[str, str] = {}
        with report.recovering():
            self._take_python(options.leaves, "leaves=", at)

    def use(self, uses: Value | None, folder: Path) -> None:
        """Raises LoadError if one is missing, since every leaf from it would be reported too."""
        before = self._report.error_count
        for item in as_items(uses):
            with self._report.recovering():
                self._use_one(as_text(item, "an item of 'uses'"), item.at, folder)
        if self._report.error_count > before:
            self._report.raise_errors()

    def declare_subtrees(self, section: Value | None, *, replace: bool = False) -> None:
        for key, value in as_pairs(section, "'subtrees'"):
            with self._report.recovering():
                self._check_free(key.text, key.at, may_replace=replace)
                found = fields(value, f"the subtree '{key.text}'", SUBTREE_KEYS, self._report)
                report_misindented(value, SUBTREE_KEYS, self._report)
                if is_empty(found.get("tree")):
                    raise Fault(key.at, f"'{key.text}' has no tree", "Put its node under 'tree:'.")
                self.subtrees[key.text] = _subtree(key, found)

    def gives_way(self, name: str) -> bool:
        """Whether it is a leaf of a pack added after 0.1, which a param or a key may hide."""
        later = (pack for pack in self.packs if pack.name in LATER_PACKS)
        return name in self.leaves and any(p.leaves.get(name) is self.leaves[name] for p in later)

    def where_else(self, name: str) -> str:
        if name not in self._elsewhere:
            pack = catalogue.pack_with(name)
            self._elsewhere[name] = f"It is in the pack '{pack}': add it to 'uses'." if pack else ""
        return self._elsewhere[name]

    def _use_one(self, name: str, at: Position, folder: Path) -> None:
        suffix = name.rpartition(".")[2].lower() if "." in name else ""
        if suffix in ("yaml", "yml"):
            self._use_library(catalogue.locate(name, folder), at)
        elif suffix == "py":
            self._use_python(catalogue.locate(name, folder), at)
        elif "," in name:
            raise Fault(at, "several packs go in brackets", f"Write 'uses: [{name}]'.")
        else:
            try:
                self._take_pack(catalogue.load_pack(name.lower()), at)
            except UsageError as error:
                fix = "A file needs its ending, as in ./leaves.py; several go in [brackets]."
                raise Fault(at, str(error).rstrip(". "), "" if "?" in str(error) else fix) from None

    def _use_library(self, path: Path, at: Position) -> None:
        document = read_file(path, self._report, at)
        if path.resolve() in self._libraries:
            return
        self._libraries.add(path.resolve())
        if len(self._libraries) > limits.INCLUDED_FILES:
            raise self._report.abort(at, f"more than {limits.INCLUDED_FILES} files are used")
        found = fields(document, "a file of subtrees", LIBRARY_KEYS, self._report)
        self.use(found.get("uses"), path.parent)
        self.declare_subtrees(found.get("subtrees"))

    def _use_python(self, path: Path, at: Position) -> None:
        if not self._options.allow_python:
            fix = "If you trust the file, load it without --no-python."
            raise Fault(at, f"this would run the Python in {path.name}", fix)
        try:
            module = python_leaves.import_file(path)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if Path(frame.filename) == path.resolve()]
            where = f"{path}, line {lines[-1]}" if lines else str(path)
            message = f"cannot import {where}: {type(error).__name__}: {error}"
            raise Fault(at, message, "Mend that file, or its path here.") from None
        self.python_files.append(str(path))
        self._take_python([module], path.name, at)

    def _take_python(self, offered: Iterable[Any], origin: str, at: Position) -> None:
        try:
            declared = list(python_leaves.collect(offered))
        except UsageError as error:
            raise Fault(at, str(error).rstrip(".")) from None
        for item in declared:
            if isinstance(item, Pack):
                self._take_pack(item, at)
            else:
                self._take_leaf(item, origin, at)

    def _take_pack(self, pack: Pack, at: Position) -> None:
        for needed in with_requirements([pack]):
            if needed not in self.packs:
                if clash := clash_among([*self.packs, needed]):
                    raise Fault(at, clash, "Use one or the other.")
                self.packs.append(needed)
                for leaf in needed.leaves.values():
                    self._take_leaf(leaf, f"the pack '{needed.name}'", at)

    def _take_leaf(self, leaf: Leaf, origin: str, at: Position) -> None:
        if leaf.as_node and leaf.name in RESERVED:
            fix = 'Rename it, or declare it with name="...".'
            raise Fault(at, f"the leaf '{leaf.name}' has the name of a core node or option", fix)
        known, first = self.leaves.get(leaf.name), self._origins.get(leaf.name, "")
        if known is not None and unwrap(known.function) is not unwrap(leaf.function):
            # The user's own wins over a pack's, so that a pack may grow without breaking anyone.
            ranks = [
                (name == "leaves=", not name.startswith("the pack")) for name in (first, origin)
            ]
            if ranks[0] == ranks[1]:
                message = f"'{leaf.name}' is defined twice: in {first} and in {origin}"
                raise Fault(at, message, "Rename one of them.")
            if ranks[0] > ranks[1]:
                return
        if leaf.role == "behaviour":
            leaf = replace(leaf, setup=self._options.setup)
        self.leaves[leaf.name], self._origins[leaf.name] = leaf, origin

    def _check_free(self, name: str, at: Position, *, may_replace: bool) -> None:
        if name.lower() in RESERVED:
            taken = "a core node or option"
        elif name in self.subtrees and not may_replace:
            taken = f"the subtree at {self.subtrees[name].at.brief}"
        elif name in self.leaves and not self._origins[name].startswith("the pack"):
            taken = f"a leaf from {self._origins[name]}"
        else:
            return
        raise Fault(at, f"'{name}' is already {taken}", "Choose another name.")


def _subtree(name: Scalar, found: dict[str, Value]) -> Subtree:
    params = as_pairs(found.get("params"), "'params'")
    keys = as_pairs(found.get("blackboard"), "'blackboard'")
    items = as_items(found.get("children"))
    children = [Scalar(item.at, as_text(item, "an item of 'children'")) for item in items]
    taken = {declared_name(key) for key, _ in params}
    for word in [*(key for key, _ in keys), *children]:
        if declared_name(word) in taken:
            raise Fault(word.at, f"'{word.text}' is defined twice", "Rename one of them.")
        if word in children and word.text.lower() in RESERVED:
            message = f"'{word.text}' is already a core node or option"
            raise Fault(word.at, message, "Choose another name.")
        taken.add(declared_name(word))
    return Subtree(
        name.text,
        name.at,
        "" if is_empty(found.get("doc")) else as_text(found["doc"], "'doc'"),
        {declared_name(key): default for key, default in params},
        found["tree"],
        tuple(map(declared_name, children)),
        {declared_name(key): value for key, value in keys},
    )
