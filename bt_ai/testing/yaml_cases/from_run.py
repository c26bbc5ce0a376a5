"""The debugger's 'Save as test': writes a run's present state as a YAML test of one agent."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bt_ai.errors import Error, UsageError
from bt_ai.files import YAML_SUFFIXES, replacing
from bt_ai.language.scenario.spec import OBSTACLE, ScenarioSpec
from bt_ai.simulation import reloading, saving
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.run import Run
from bt_ai.testing.kit.assertions import UnmetExpectation
from bt_ai.testing.yaml_cases.reader import read_cases
from bt_ai.testing.yaml_cases.runner import run_case
from bt_ai.testing.yaml_cases.start_snapshots import snapshot_for_a_test
from bt_ai.testing.yaml_cases.writing import (
    Bare,
    Unwritable,
    entity_name,
    flow,
    path_from,
    plain_text,
    setting_value,
)

_MOST_WRITTEN_OUT = 40
_SET_BY_THE_RUN = ("id", "breed", "branch", "thinks", "asleep", "position", "heading", "velocity")


def save_test(
    run: Run, agent_id: int, path: Path, *, scenario: str, settings: Mapping[str, Any]
) -> None:
    """Entities are written out, to be read and edited, if that gives the same decision.

    If it does not, as in the middle of a sequence, the test starts from a snapshot beside it.
    """
    snapshot_path = path.with_suffix(".json")
    if not path.name.startswith("test_") or path.suffix not in YAML_SUFFIXES:
        raise UsageError(f"pytest would not find {path.name}. Call it test_SOMETHING.yaml.")
    if path.exists():
        raise UsageError(f"{path} exists already. Choose another name.")
    agent = run.entity(agent_id)
    if not agent or agent.variant not in run.groups or agent.piloted or agent.asleep:
        raise UsageError(f"{agent.kind} {agent_id} is ticking no tree, so there is nothing to test")
    snapshot = _snapshot(run)
    branch = _next_branch(run, snapshot, agent_id)
    title = f"{agent.variant} takes " + (f"the branch {branch}" if branch else "no branch")
    head = [f"test: {plain_text(title)}"]
    head += [f"doc: {plain_text(f'Saved from tick {run.world.tick} with seed {run.world.seed}.')}"]
    changes = {key: setting_value(value) for key, value in settings.items()} | _tuned(run)
    changed = [f"set: {flow(changes)}"] if changes else []
    expected = "none" if branch is None else plain_text(branch)

    def text(body: list[str], folder: Path) -> str:
        return "\n".join(
            [*head, f"stage: {plain_text(path_from(scenario, folder))}", *changed, *body, ""]
        )

    try:
        body = [
            *_written_out(run, agent),
            f"expect: {{who: {entity_name(agent)}, branch: {expected}}}",
        ]
        is_faithful = _passes(text, body, run.engine)
    except Unwritable:
        is_faithful = False
    if not is_faithful:
        if snapshot_path.exists():
            raise UsageError(f"{snapshot_path} exists already. Choose another name.")
        body = [f"snapshot: {plain_text(snapshot_path.name)}"]
        body += [f"expect: {{who: {agent_id}, branch: {expected}}}"]
        with replacing(snapshot_path) as file:
            file.write(json.dumps(snapshot_for_a_test(run)).encode("utf-8"))
    with replacing(path) as file:
        file.write(text(body, path.parent).encode("utf-8"))


def with_files(run: Run, spec: ScenarioSpec) -> Run:
    """A copy of a run that goes on with these files, as a test of it would."""
    twin = Run(run.spec, run.world.seed, run.engine)
    saving.restore(twin, _snapshot(run), strict=False)
    reloading.swap(twin, spec)
    return twin


def next_branch(run: Run, id: int) -> str | None:
    return _next_branch(run, _snapshot(run), id)


def _snapshot(run: Run) -> dict[str, Any]:
    data: dict[str, Any] = saving.listed(saving.checkpoint(run))
    return data | {"over": False}


def _next_branch(run: Run, snapshot: dict[str, Any], id: int) -> str | None:
    twin = Run(run.spec, run.world.seed, run.engine)
    saving.restore(twin, snapshot, strict=False)
    twin.step()
    if not twin.entity(id).alive:
        raise UsageError("it is removed in the next tick. Step back, and save that moment.")
    return twin.entity(id).branch


def _passes(text: Callable[[list[str], Path], str], body: list[str], engine: str) -> bool:
    with tempfile.TemporaryDirectory(prefix="bt-ai-") as folder:
        path = Path(folder, "test_moment.yaml")
        path.write_text(text(body, Path(folder).resolve()), encoding="utf-8")
        try:
            (case,) = read_cases(path)
            run_case(case, (case.seeds or [0])[0], engine, lambda harness: None)
        except (UnmetExpectation, Error):
            return False
    return True


def _tuned(run: Run) -> dict[str, Any]:
    """What has been changed in the debugger."""
    tuned = {f"rules.{k}": v for k, v in run.world.rules.items() if v != run.spec.rules.get(k, v)}
    for name, group in run.groups.items():
        tuned |= {
            f"{name}.{k}": v for k, v in group.params.items() if v != group.archetype.params[k]
        }
    return tuned


def _written_out(run: Run, agent: Entity) -> Iterator[str]:
    world = run.world
    if len(world) > _MOST_WRITTEN_OUT:
        raise Unwritable("there are too many to read")
    if world.seed > 0:
        yield f"seeds: [{world.seed}]"
    if shared := {k: v for k, v in world.shared.items() if _differs(v, run.spec.shared.get(k))}:
        yield f"shared: {flow(shared)}"
    if len(world.walls) and not np.array_equal(world.walls, run.spec.walls):
        yield f"walls: {flow(world.walls.tolist())}"
    yield "given:"
    entities = [run.entity(id) for id in world.id.tolist()]
    described = {e: _described(run, e) for e in entities if e.kind != OBSTACLE}
    mentioned = flow([shared, *described.values()])
    for entity, item in described.items():
        is_named = entity is agent or any(
            f"{entity_name(entity)}{end}" in mentioned for end in ",]}"
        )
        name = {"name": Bare(entity_name(entity))} if is_named else {}
        yield f"  - {flow({'kind': Bare(plain_text(entity.variant)), **name, **item})}"


def _described(run: Run, entity: Entity) -> dict[str, Any]:
    world = run.world
    item: dict[str, Any] = {"at": list(entity.position), "heading": entity.heading}
    body = world.templates[world["breed"][entity.row]].body
    columns = {"velocity": list(entity.velocity)} if entity.speed else {}
    for name, column in world.table.columns.items():
        if name in _SET_BY_THE_RUN or column.lasts != "always" or not name.isidentifier():
            continue
        value, usual = world[name][entity.row], body.get(name, column.default)
        if not np.array_equal(value, world.stored(name, usual), equal_nan=True):
            columns[name] = getattr(entity, name)
    item |= {"with": columns} if columns else {}
    if run.archetype_of(entity) != entity.variant:
        raise Unwritable("one has the settings of its own spawn item")
    if group := run.groups.get(entity.variant):
        start = group.spec.blackboard
        if kept := {k: v for k, v in entity.blackboard.items() if _differs(v, start.get(k))}:
            item["blackboard"] = kept
    return item


def _differs(value: Any, usual: Any) -> bool:
    return type(value) is not type(usual) or flow(value) != flow(usual)
