"""`bt-ai list`: lists the bundled scenarios, and the leaves of packs and files."""

from __future__ import annotations

import json
from pathlib import Path

import click

from bt_ai.authoring.file_kinds import doc_of, find_files
from bt_ai.authoring.inventory import Inventory
from bt_ai.authoring.offered import import_leaves
from bt_ai.authoring.reference import Rows, leaf_sections, pack_sections
from bt_ai.cli import options
from bt_ai.language import catalogue
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.plain import printable

Listing = dict[str, dict[str, Rows]]


@click.command("list")
@click.argument("names", nargs=-1, metavar="[PACK or FILE]...")
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
@options.python
def command(
    names: tuple[str, ...], as_json: bool, leaves: tuple[str, ...], allow_python: bool
) -> None:
    """List the bundled scenarios, and the leaves of each installed pack.

    Name a PACK to see its leaves, senses, body fields, rules and metrics in full, or a FILE to see
    all that it can use.
    """
    inventory, is_overview = Inventory(), not names and not leaves
    installed = catalogue.pack_names()
    if is_overview:
        inventory.add_installed()
    files: list[Path] = []
    for name in names:
        if name in installed or not (Path(name).suffix or _is_place(name)):
            inventory.packs.append(catalogue.load_pack(name))
        else:
            files += find_files([name])
    inventory.add_files(files, LoadOptions(import_leaves(leaves), allow_python))
    listing = {pack.name: pack_sections(pack) for pack in inventory.packs}
    listing |= {"your own": leaf_sections(inventory.own)} if inventory.own else {}
    scenarios = [(name, doc_of(path)) for name, path in sorted(catalogue.scenarios().items())]
    formatter = click.HelpFormatter(max_width=100)
    if as_json:
        packs = {
            name: {title.lower(): dict(rows) for title, rows in sections.items()}
            for name, sections in listing.items()
        }
        formatter.write(json.dumps({"scenarios": dict(scenarios), "packs": packs}, indent=2))
    elif is_overview:
        _overview(formatter, scenarios, inventory)
    else:
        _in_full(formatter, listing)
    click.echo(printable(formatter.getvalue().rstrip()))
    for problem in inventory.problems:
        click.echo(printable(f"warning: {problem}"), err=True)


def _is_place(name: str) -> bool:
    return Path(name).exists() or name in catalogue.scenarios()


def _overview(formatter: click.HelpFormatter, scenarios: Rows, inventory: Inventory) -> None:
    with formatter.section("Scenarios"):
        formatter.write_dl(scenarios)
    for pack in inventory.packs:
        names: dict[str, list[str]] = {"leaves": [], "senses": []}
        for name, leaf in sorted(pack.leaves.items()):
            if not leaf.is_private:
                names["senses" if leaf.in_expressions else "leaves"].append(name)
        rows = [(title, ", ".join(found)) for title, found in names.items() if found]
        with formatter.section(f"Pack {pack.name}"):
            formatter.write_text(pack.doc)
            if rows:
                formatter.write_dl(rows)
    formatter.write_paragraph()
    formatter.write_text("'bt-ai list PACK' describes each leaf. 'bt-ai debug SCENARIO' opens one.")


def _in_full(formatter: click.HelpFormatter, listing: Listing) -> None:
    for name, sections in listing.items():
        for title, rows in sections.items():
            with formatter.section(f"{name}: {title.lower()}"):
                formatter.write_dl(rows, col_max=6)
