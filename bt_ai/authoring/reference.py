"""What packs offer, as rows for `bt-ai list` and as the manual's reference page.

To write that page again: python -m bt_ai.authoring.reference docs/leaves.md
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterable
from pathlib import Path

from bt_ai.authoring.inventory import Inventory
from bt_ai.declarations.columns import CORE_COLUMNS, Column
from bt_ai.declarations.leaves import REQUIRED, Computed, Leaf, Param
from bt_ai.declarations.pack import Pack, with_requirements
from bt_ai.errors import UsageError
from bt_ai.files import replacing
from bt_ai.plain import show

Rows = list[tuple[str, str]]
"""How each thing is written, and what it does."""

_INTRODUCTION = """\
# Leaves and senses

What each bundled pack adds to a file that names it under `uses`. `bt-ai list PACK` prints the same
for any installed pack, and [language.md](language.md) has the core nodes.

- A **leaf** is a node. Its value is its first argument, or a mapping of named ones:
  `seek: nearest(player)`, `seek: {target: home, speed: 0.5}`. One aimed at nobody fails.
- A **sense** is called in expressions, with no brackets if it needs no arguments. One that gives a
  flag is also a leaf. An entity may be given wherever a point is wanted.
- **Body fields** go under an agent's `body`, and **rules** under a scenario's `rules`.
- **Metrics** are in `sim.metrics`, beside a count of each event and the tallies that a game keeps.

This page is made from the code by `python -m bt_ai.authoring.reference docs/leaves.md`.
"""


def spelt(leaf: Leaf) -> str:
    arguments = ", ".join(map(_spelt_param, leaf.params))
    call = f"{leaf.name}({arguments})" if arguments else leaf.name
    return f"{call} -> {leaf.returns}" if leaf.in_expressions and leaf.returns != "any" else call


def _spelt_param(param: Param) -> str:
    kind = " or ".join(param.choices) or param.type
    if param.default is REQUIRED:
        return param.name if kind == "any" else f"{param.name}: {kind}"
    if isinstance(param.default, Computed):
        return f"{param.name}={param.default}"
    is_evident = not param.choices and (param.default is not None or kind == "any")
    return f"{param.name}{'=' if is_evident else f': {kind} = '}{show(param.default)}"


def leaf_sections(leaves: Iterable[Leaf]) -> dict[str, Rows]:
    sections: dict[str, Rows] = {"Leaves": [], "Senses": []}
    for leaf in sorted(
        (each for each in leaves if not each.is_private), key=lambda leaf: leaf.name
    ):
        sections["Senses" if leaf.in_expressions else "Leaves"].append((spelt(leaf), leaf.doc))
    return {title: rows for title, rows in sections.items() if rows}


def pack_sections(pack: Pack) -> dict[str, Rows]:
    sections = leaf_sections(pack.leaves.values()) | {
        "Groups": [(name, inspect.getdoc(g.members) or "") for name, g in pack.groups.items()],
        "Body fields": _body(pack.columns),
        "Messages": [(name, "") for name in pack.messages],
        "Rules": [(_setting(name, value), "") for name, value in pack.rules.items()],
        "Metrics": [(name, inspect.getdoc(f) or "") for name, f in pack.metrics.items()],
        "Kinds": [(name, "") for name in pack.kinds],
        "Shapes": [(name, "") for name in pack.shapes],
    }
    return {title: rows for title, rows in sections.items() if rows}


def page(packs: Iterable[Pack]) -> str:
    ordered = with_requirements(packs)
    parts = [_INTRODUCTION.rstrip(), " · ".join(f"[{p.name}](#{p.name})" for p in ordered)]
    parts += ["## Every body", _table("Body fields", _body(CORE_COLUMNS))]
    for pack in ordered:
        needs = ", ".join(f"[{other.name}](#{other.name})" for other in pack.requires)
        parts += [f"## {pack.name}", pack.doc + (f" It takes in {needs}." if needs else "")]
        parts += [_table(title, rows) for title, rows in pack_sections(pack).items()]
    return "\n\n".join(parts) + "\n"


def _body(columns: Iterable[Column]) -> Rows:
    return [(_setting(c.name, None if c.word else c.default), c.doc) for c in columns if c.body]


def _setting(name: str, value: object) -> str:
    return f"{name}: {value:g}" if isinstance(value, float) else f"{name}: {show(value)}"


def _table(title: str, rows: Rows) -> str:
    if not any(doc for _, doc in rows):
        return f"{title}: {', '.join(f'`{name}`' for name, _ in rows)}."
    cells = [(f"`{name}`", " ".join(doc.split())) for name, doc in rows]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in cells]
    return "\n".join([f"| {title} | |", "|---|---|", *lines])


def bundled_page() -> str:
    installed = Inventory()
    installed.add_installed()
    if installed.problems:
        raise UsageError("\n".join(installed.problems))
    return page(pack for pack in installed.packs if _is_bundled(pack))


def _is_bundled(pack: Pack) -> bool:
    return any(leaf.function.__module__.startswith("bt_ai.") for leaf in pack.leaves.values())


if __name__ == "__main__":
    with replacing(Path(sys.argv[1])) as file:
        file.write(bundled_page().encode("utf-8"))
