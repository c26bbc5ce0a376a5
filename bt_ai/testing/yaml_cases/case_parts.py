"""The parts of a YAML test that both checking it and running it need."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bt_ai.authoring.case_files import find_near
from bt_ai.errors import SnapshotError, UsageError
from bt_ai.language.diagnostics import Fault, Position, Report
from bt_ai.language.landmarks import Landmarks
from bt_ai.language.scenario.settings import SettingText
from bt_ai.language.scenario.spawns import read_placement
from bt_ai.language.scenario.spec import ScenarioSpec
from bt_ai.language.yaml.literals import literal
from bt_ai.language.yaml.values import Scalar
from bt_ai.testing.kit.stage_source import StageSource
from bt_ai.testing.yaml_cases.cases import Case, Given


def stubbed_names(case: Case) -> list[str]:
    tables = [step.values.get("stub", {}) for step in case.steps]
    tables += [given.stubs for step in case.steps for given in step.given]
    return [key.text for table in tables for key in table]


def stage_source_of(case: Case) -> StageSource:
    settings = {
        key.text: SettingText(value.text)
        if isinstance(value, Scalar) and not value.quoted
        else literal(value)
        for key, value in case.settings.items()
    }
    sources = [source.text for source in case.sources]
    return StageSource(
        sources,
        case.path.parent,
        case.empty,
        settings,
        [kind.text for kind in case.kinds],
        case.walls,
    )


def placement_of(given: Given, spec: ScenarioSpec, report: Report) -> Mapping[str, Any]:
    """With the points of the places and paths that its `at` names."""
    if given.landmark is None:
        return given.placement
    if not spec.places and not spec.paths:
        raise Fault(given.landmark.at, "this stage has no places or paths", "Write [x, y].")
    at = Landmarks(spec.places, spec.paths).resolve(given.landmark)
    placement = {**read_placement({"at": at}, report), **given.placement}
    if given.name is not None and placement["count"] != 1:
        raise Fault(given.name.at, "a name is for one entity", "Give each an item of its own.")
    return placement


def snapshot_of(case: Case, written: Scalar) -> Any:
    try:
        return json.loads(find_near(written.text, case.path.parent).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        reason = getattr(error, "strerror", None) or "it is not JSON"
        raise Fault(
            written.at, f"cannot read {written.text}: {reason}", "Check the path."
        ) from None


def names_in(word: str, written: Collection[Scalar]) -> list[str | None]:
    is_nothing = (word == "branch" and not x.quoted and x.text.lower() == "none" for x in written)
    return [None if nothing else x.text for x, nothing in zip(written, is_nothing, strict=True)]


@contextmanager
def located(at: Position) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise Fault(at, error.message, error.fix) from None
    except SnapshotError as error:
        raise Fault(at, str(error)) from None
