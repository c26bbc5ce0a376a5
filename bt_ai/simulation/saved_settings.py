"""The part of a snapshot that holds each archetype's think rate, sleep and body.

`set=` can change them from outside the files, so a plain load would not have them.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bt_ai.language.agent.spec import Between
from bt_ai.language.scenario.spec import Sleep
from bt_ai.plain import from_plain, plain_values
from bt_ai.simulation.run import Run


def save(run: Run) -> dict[str, Any]:
    saved: dict[str, Any] = {}
    for template in run.world.templates:
        ranges = {name: list(ends) for name, ends in template.ranges.items()}
        saved[template.name] = {"body": plain_values(template.body), "ranges": ranges}
    for name, population in run.groups.items():
        sleep = population.archetype.sleep
        saved[name]["think_every"] = population.think_every
        saved[name]["sleep"] = sleep and [sleep.beyond, sleep.kind]
        if sleep and sleep.margin:
            saved[name]["sleep_margin"] = sleep.margin
    return saved


def read(run: Run, saved: Mapping[str, Any]) -> Callable[[], None]:
    """Checks what `save` gave, and returns the function that applies it."""
    columns, templates, archetypes = run.world.table.columns, list(run.world.templates), {}
    for number, template in enumerate(templates):
        if (settings := saved.get(template.name)) is None:
            continue
        body = {k: from_plain(v) for k, v in settings["body"].items() if k in columns}
        ranges = {
            k: Between(float(a), float(b))
            for k, (a, b) in settings["ranges"].items()
            if k in columns
        }
        for name, value in body.items():
            is_word = columns[name].word and isinstance(value, str)
            if not is_word and np.array(value, float).shape != np.shape(columns[name].default):
                raise ValueError(f"the body's '{name}' does not fit its column")
        templates[number] = template._replace(body=body, ranges=ranges)
        if template.name in run.groups and "think_every" in settings:
            every, sleep = int(settings["think_every"]), settings["sleep"]
            if not 1 <= every < 2**53:
                raise ValueError("a think rate is out of range")
            if not (margin := float(settings.get("sleep_margin", 0))) >= 0:
                raise ValueError("the margin of a sleep is out of range")
            templates[number] = templates[number]._replace(think_every=every)
            archetypes[template.name] = dataclasses.replace(
                run.groups[template.name].archetype,
                think_every=every,
                sleep=Sleep(float(sleep[0]), str(sleep[1]), margin) if sleep else None,
            )

    def apply() -> None:
        run.world.templates[:] = templates
        for name, archetype in archetypes.items():
            run.groups[name].archetype = archetype

    return apply
