"""`test_*.yaml` files as pytest items."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from bt_ai.errors import UsageError
from bt_ai.files import shown
from bt_ai.language.diagnostics import LoadError
from bt_ai.plain import printable
from bt_ai.testing.yaml_cases.cases import Case
from bt_ai.testing.yaml_cases.reader import read_cases


class CaseFile(pytest.File):
    """A file of YAML tests, as pytest collects it."""

    def collect(self) -> Iterator[CaseItem]:
        try:
            cases = read_cases(self.path)
        except LoadError as error:
            raise self.CollectError(_brief(str(error), self)) from None
        for case in cases:
            for seed in case.seeds or (0,):
                name = f"{case.name}[seed={seed}]" if case.seeds else case.name
                # pytest puts the name into an environment variable, which must be able to hold it.
                encoding = sys.getfilesystemencoding()
                name = name.encode(encoding, "backslashreplace").decode(encoding)
                yield CaseItem.from_parent(self, name=name, case=case, seed=seed)


class CaseItem(pytest.Item):
    """One YAML test with one seed, as pytest runs it."""

    def __init__(self, *, case: Case, seed: int, **more: Any) -> None:
        super().__init__(**more)
        self._case, self._seed = case, seed

    def runtest(self) -> None:
        from bt_ai.testing.kit.artifacts import registrar
        from bt_ai.testing.yaml_cases.runner import run_case

        run_case(self._case, self._seed, self.config.option.bt_engine, registrar(self))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        from bt_ai.testing.kit.assertions import UnmetExpectation

        if isinstance(excinfo.value, UnmetExpectation | LoadError | UsageError):
            return printable(_brief(str(excinfo.value), self))
        failure = super().repr_failure(excinfo, "short")
        # An error may quote the file's text, which must not drive the terminal.
        return failure if (text := printable(str(failure))) == str(failure) else text

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._case.at.line - 1, self.name


def _brief(text: str, node: CaseFile | CaseItem) -> str:
    return text.replace(str(node.path), shown(node.path, node.config.invocation_params.dir))
