"""Golden traces: a run's changes of branch, kept as a small text file."""

from __future__ import annotations

import itertools
from pathlib import Path

from bt_ai.errors import UsageError
from bt_ai.files import replacing, shown
from bt_ai.plain import printable
from bt_ai.testing.kit.assertions import UnmetExpectation
from bt_ai.testing.kit.harness import Harness

HEADER = "# bt-ai golden trace, version 1"
_CONTEXT = 3


def compare(harness: Harness, path: Path, *, update: bool) -> None:
    __tracebackhide__ = True
    changes = sorted((t, id, name) for id, own in harness.changes.items() for t, name in own)
    lines = [
        " ".join(printable(f"tick {tick}: {harness.label_of(id)} > {name or '(none)'}").split())
        for tick, id, name in changes
    ]
    kept = _read(path) if path.exists() else None
    if kept == lines:
        return
    if update:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write("\n".join([HEADER, *lines, ""]).encode("utf-8"))
        return
    if kept is None:
        raise UnmetExpectation(
            f"there is no {shown(path)}. Write it with --bt-update-golden.", harness, None
        )
    pairs = enumerate(itertools.zip_longest(kept, lines, fillvalue="(no more changes)"))
    place, (expected, found) = next((n, pair) for n, pair in pairs if pair[0] != pair[1])
    told = [f"{shown(path)}:{place + 2}: the run first differs from the golden trace here"]
    told += [f"            {line}" for line in kept[max(0, place - _CONTEXT) : place]]
    told += [f"  expected  {expected}", f"  found     {found}"]
    told += ["If that is meant, run again with --bt-update-golden."]
    failure = UnmetExpectation("\n".join(told), harness, None)
    if place < len(changes):
        failure.tick_and_agent = changes[place][:2]
    raise failure


def _read(path: Path) -> list[str]:
    header, *lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines() or [""]
    if header.strip() != HEADER:
        raise UsageError(f"{shown(path)} does not start with '{HEADER}'. Move it out of the way.")
    return [" ".join(line.split()) for line in lines if line.strip()]
