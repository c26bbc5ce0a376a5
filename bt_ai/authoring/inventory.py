"""The packs and leaves on offer: those installed, and those that a user's files take in."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bt_ai.authoring.file_kinds import kind_of
from bt_ai.declarations.leaves import Leaf
from bt_ai.declarations.pack import Pack
from bt_ai.errors import UsageError
from bt_ai.language import catalogue
from bt_ai.language.agent.vocabulary import LoadOptions, Vocabulary
from bt_ai.language.diagnostics import Position, Report
from bt_ai.language.yaml.reader import read_file
from bt_ai.language.yaml.values import Scalar, as_items, by_key


@dataclass
class Inventory:
    """All the packs and leaves that are installed or offered, for the schema and listings."""

    packs: list[Pack] = field(default_factory=list)
    own: list[Leaf] = field(default_factory=list)
    """The user's leaves that are in no pack."""
    python_files: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Of installed packs that cannot be loaded, which must not hide the others."""

    def leaves(self) -> list[Leaf]:
        packed = (leaf for pack in self.packs for leaf in pack.leaves.values())
        return [*self.own, *(leaf for leaf in packed if not leaf.is_private)]

    def add_installed(self) -> None:
        for name in catalogue.pack_names():
            try:
                self.packs.append(catalogue.load_pack(name))
            except UsageError as error:
                self.problems.append(str(error))

    def add_files(self, paths: Iterable[Path], options: LoadOptions) -> None:
        """Reads only what the files use, so that their trees may be unfinished."""
        report, seen = Report(), set()
        self._take(Vocabulary(report, options, Position("--leaves")))
        waiting = list(paths)
        for path in waiting:
            if path.resolve() in seen or kind_of(path) == "test":
                continue
            seen.add(path.resolve())
            vocabulary = Vocabulary(report, options, Position(str(path)))
            if path.suffix.lower() == ".py":
                vocabulary.use(Scalar(Position(str(path)), str(path)), Path())
            else:
                keys = by_key(read_file(path, report))
                vocabulary.use(keys.get("uses"), path.parent)
                named = [by_key(item).get("agent") for item in as_items(keys.get("spawn"))]
                for name in (keys.get("extends"), *named):
                    if isinstance(name, Scalar) and name.text:
                        waiting.append(catalogue.locate(name.text, path.parent))
            self._take(vocabulary)
        report.raise_errors()

    def _take(self, vocabulary: Vocabulary) -> None:
        self.packs += [pack for pack in vocabulary.packs if pack not in self.packs]
        known = {(leaf.name, leaf.doc, leaf.signature()) for leaf in self.leaves()}
        offered = vocabulary.leaves.values()
        self.own += [it for it in offered if (it.name, it.doc, it.signature()) not in known]
        self.python_files += vocabulary.python_files
