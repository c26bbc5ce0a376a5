"""The debugger's 'Save as test': writes a run's present state as a YAML test of one agent."""

from __future__ import annotations

import json
import math
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bt_ai.declarations.types import EntityRef
from bt_ai.errors import Error, UsageError
from bt_ai.files import replacing
from bt_ai.language.diagnostics import Report
from bt_ai.language.scenario.settings import Typed
from bt_ai.language.scenario.spec import OBSTACLE
from bt_ai.language.yaml.literals import literal
from bt_ai.language.yaml.reader import read_text
from bt_ai.plain import show
from bt_ai.simulation import saving
from bt_ai.simulation.entity import Entity
from bt_ai.simulation.run import Run
from bt_ai.testing.kit.assertions import UnmetExpectation
from bt_ai.testing.yaml_cases.reader import read_cases
from bt_ai.testing.yaml_cases.runner import run_case

_MOST_WRITTEN_OUT = 40
_SET_BY_THE_RUN = ("id", "breed", "branch", "thinks", "asleep", "position", "heading", "velocity")


class _Unwritable(UsageError):
    """A value has no literal."""


def save_test(
    run: Run, agent_id: int, path: Path, *, scenario: str, settings: Mapping[str, Any]
) -> None:
    """Entities are written out, to be read and edited, if that gives the same decision.

    If it does not, as in the middle of a sequence, the test starts from a snapshot beside it.
    """
    snapshot_path = path.with_suffix(".json")
    if not path.name.startswith("test_") or path.suffix not in (".yaml", ".yml"):
        raise UsageError(f"pytest would not find {path.name}. Call it test_SOMETHING.yaml.")
    if path.exists():
        raise UsageError(f"{path} exists already. Choose another name.")
    agent = run.entity(agent_id)
    if not agent or agent.variant not in run.groups or agent.piloted or agent.asleep:
        raise UsageError(f"{agent.kind} {agent_id} is ticking no tree, so there is nothing to test")
    snapshot = _snapshot(run)
    branch = _next_branch(run, snapshot, agent_id)
    title = f"{agent.variant} takes " + (f"the branch {branch}" if branch else "no branch")
    head = [f"test: {_text(title)}"]
    head += [f"doc: {_text(f'Saved from tick {run.world.tick} with seed {run.world.seed}.')}"]
    changes = {key: _setting(value) for key, value in settings.items()} | _tuned(run)
    changed = [f"set: {_flow(changes)}"] if changes else []
    expected = "none" if branch is None else _text(branch)

    def text(body: list[str], folder: Path) -> str:
        return "\n".join([*head, f"stage: {_text(_named(scenario, folder))}", *changed, *body, ""])

    try:
        body = [*_written_out(run, agent), f"expect: {{who: {_name(agent)}, branch: {expected}}}"]
        is_faithful = _passes(text, body, run.engine)
    except _Unwritable:
        is_faithful = False
    if not is_faithful:
        if snapshot_path.exists():
            raise UsageError(f"{snapshot_path} exists already. Choose another name.")
        body = [f"snapshot: {_text(snapshot_path.name)}"]
        body += [f"expect: {{who: {agent_id}, branch: {expected}}}"]
        # The files decide these, so that the test notices when they are edited.
        snapshot["rules"] = {}
        for saved in snapshot["agents"].values():
            saved["params"] = {}
        with replacing(snapshot_path) as file:
            file.write(json.dumps(snapshot).encode("utf-8"))
    with replacing(path) as file:
        file.write(text(body, path.parent).encode("utf-8"))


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


def _named(scenario: str, folder: Path) -> str:
    if not Path(scenario).is_file():
        return scenario
    path = Path(scenario).resolve()
    try:
        return Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:  # it is on another drive
        return path.as_posix()


def _setting(value: Any) -> Any:
    if not isinstance(value, Typed):
        return value
    return _Bare(value) if ".." in value else literal(read_text(value, "--set", Report()))


class _Bare(str):
    """Written as it is: a range, or an entity's name."""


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
        raise _Unwritable("there are too many to read")
    if world.seed > 0:
        yield f"seeds: [{world.seed}]"
    if shared := {k: v for k, v in world.shared.items() if _differs(v, run.spec.shared.get(k))}:
        yield f"shared: {_flow(shared)}"
    if len(world.walls) and not np.array_equal(world.walls, run.spec.walls):
        yield f"walls: {_flow(world.walls.tolist())}"
    yield "given:"
    entities = [run.entity(id) for id in world.id.tolist()]
    described = {e: _described(run, e) for e in entities if e.kind != OBSTACLE}
    mentioned = _flow([shared, *described.values()])
    for entity, item in described.items():
        is_named = entity is agent or any(f"{_name(entity)}{end}" in mentioned for end in ",]}")
        name = {"name": _Bare(_name(entity))} if is_named else {}
        yield f"  - {_flow({'kind': _Bare(_text(entity.variant)), **name, **item})}"


def _described(run: Run, entity: Entity) -> dict[str, Any]:
    world = run.world
    item: dict[str, Any] = {"at": list(entity.position), "heading": entity.heading}
    body = world.templates[world["breed"][entity.row]].body
    columns = {"velocity": list(entity.velocity)} if entity.speed else {}
    for name, column in world.table.columns.items():
        if name in _SET_BY_THE_RUN or column.lasts != "always" or not name.isidentifier():
            continue
        value, usual = world[name][entity.row], body.get(name, column.default)
        if not np.array_equal(value, usual, equal_nan=True):
            columns[name] = getattr(entity, name)
    item |= {"with": columns} if columns else {}
    if run.archetype_of(entity) != entity.variant:
        raise _Unwritable("one has the settings of its own spawn item")
    if group := run.groups.get(entity.variant):
        start = group.spec.blackboard
        if kept := {k: v for k, v in entity.blackboard.items() if _differs(v, start.get(k))}:
            item["blackboard"] = kept
    return item


def _differs(value: Any, usual: Any) -> bool:
    return type(value) is not type(usual) or _flow(value) != _flow(usual)


def _name(entity: EntityRef) -> str:
    return f"{entity.kind if entity.kind.isidentifier() else 'entity'}_{entity.id}"


def _text(text: str) -> str:
    words = text.replace(".", " ").replace("/", " ").split(" ")
    is_plain = text.isascii() and text[:1].isalpha() and text == text.strip()
    is_plain &= all(f"_{word}".isidentifier() for word in words)
    is_plain &= text.lower() not in ("none", "null")
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _flow(value: Any) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, EntityRef):
        return _name(value) if getattr(value, "alive", False) else "none"
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return "{" + ", ".join(f"{_text(k)}: {_flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, str):
        return value if isinstance(value, _Bare) else json.dumps(value, ensure_ascii=False)
    if value is None or isinstance(value, bool | int):
        return str(value).lower()
    if isinstance(value, float) and not math.isnan(value):
        return repr(round(value, 3) + 0.0 if abs(value) >= 0.1 else value).removesuffix(".0")
    raise _Unwritable(f"{show(value)} cannot be written in YAML")
