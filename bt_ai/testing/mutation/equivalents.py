"""The files that list mutants which no test could tell from the original, each with the reason."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from bt_ai.authoring.case_files import find_near
from bt_ai.language.diagnostics import Fault, Report, suggest
from bt_ai.language.yaml.reader import read_file
from bt_ai.language.yaml.values import as_pairs, as_text, fields
from bt_ai.testing.mutation.mutants import Mutant

FILE_NAME = "bt-ai.equivalent.yaml"


def lists_near(tests: Iterable[Path], root: Path) -> list[Path]:
    """The files of equivalent mutants in the tests' folders, and above them in the project."""
    folders = {folder for test in tests for folder in test.parents}
    near = {folder for folder in folders if folder.is_relative_to(root)} | {root}
    return sorted(folder / FILE_NAME for folder in near if (folder / FILE_NAME).is_file())


def read_reasons(lists: Iterable[Path], mutants: Iterable[Mutant]) -> dict[Mutant, str]:
    """Raises LoadError. What is listed for a file that is not being mutated is passed over."""
    known: dict[str, dict[str, Mutant]] = {}
    for mutant in mutants:
        known.setdefault(mutant.file, {})[mutant.name] = mutant
    report, reasons = Report(), {}
    for path in lists:
        with report.recovering():
            found = fields(read_file(path, report), "this file", ("equivalent",), report)
            for file, listed in as_pairs(found.get("equivalent"), "'equivalent'"):
                tree = find_near(file.text, path.parent)
                if not tree.is_file():
                    raise Fault(file.at, f"there is no file '{file.text}'", "Check the path.")
                names: Mapping[str, Mutant] = known.get(str(tree.resolve()), {})
                for name, reason in as_pairs(listed, "a file's mutants") if names else ():
                    with report.recovering():
                        if name.text not in names:
                            fix = suggest(name.text, names, "Remove it.")
                            raise Fault(name.at, f'there is no mutant "{name.text}"', fix)
                        reasons[names[name.text]] = as_text(reason, "the reason")
    report.raise_errors()
    return reasons
