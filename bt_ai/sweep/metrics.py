"""The metrics that a user defines with `--metric NAME=EXPRESSION`, measured as each run ends."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from bt_ai.authoring.mentions import Mentions, metrics_in
from bt_ai.authoring.world_expressions import read_world_expression
from bt_ai.errors import UsageError
from bt_ai.language.diagnostics import Position, Report
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.language.yaml.values import Scalar
from bt_ai.sweep.rows import OWN_COLUMNS

_DEFINITION = re.compile(r"\s*([\w.]+)\s*=(?!=)(.*)", re.DOTALL)


def split_metrics(written: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """The names to show, and the expressions of those that are defined here."""
    names, defined = [], {}
    for item in written:
        if found := _DEFINITION.fullmatch(item):
            name, text = found[1], found[2].strip()
            if name in defined or name in OWN_COLUMNS:
                raise UsageError(f"there is a metric '{name}' already. Choose another name.")
            if not text:
                raise UsageError(f"'{name}' has no expression. Write {name}=count(KIND) > 0.")
            defined[name] = text
        elif re.search(r"[<>=(]", item):
            raise UsageError(f'this metric needs a name. Write --metric "NAME={item}".')
        names.append(found[1] if found else item)
    return names, defined


def read_metrics(defined: Mapping[str, str], spec: ScenarioSpec) -> dict[str, Expr]:
    """Raises LoadError or UsageError."""
    report, metrics = Report(), {}
    for name, text in defined.items():
        at = Position(f"--metric {name}")
        report.sources[at.file] = text
        with report.recovering():
            metrics[name] = read_world_expression(
                Scalar(at, text), spec, report, "number", "a metric"
            )
    report.raise_errors()
    for read in (read for expr in metrics.values() for read in metrics_in(expr)):
        Mentions(spec).require_event(read.value, "metric")
    return metrics
