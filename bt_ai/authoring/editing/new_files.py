"""The text with which the editor starts a new agent or scenario."""

from __future__ import annotations

import re
from pathlib import Path

from bt_ai.authoring.editing import fragments
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.files import YAML_SUFFIXES


def is_blank(file: Path) -> bool:
    return file.is_file() and not file.stat().st_size


def start_file(
    file: Path, *, is_scenario: bool | None = None, spawning: Path | None = None
) -> None:
    """Writes a minimal agent, or a scenario if its name has that word. It overwrites nothing."""
    if file.suffix.lower() not in YAML_SUFFIXES:
        raise EditRefused(f"'{file}' does not exist, and the name of a new file must end in .yaml")
    stem = re.sub(r"(?i)[._-]scenario$", "", file.stem)
    name = fragments.from_text(re.sub(r"\W+|^(?=\d)", "_", stem)).text
    if is_scenario or (is_scenario is None and "scenario" in file.stem.lower()):
        text = f"scenario: {name}\nworld: {{size: [800, 600], edges: bounce}}\n"
        if spawning:
            item = fragments.from_value({"agent": spawning.name, "at": [400, 300]})
            text += f"spawn:\n  - {item.text}\n"
    else:
        text = f"agent: {name}\nbody: {{radius: 10}}\n\ntree:\n  selector:\n    - idle\n"
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("w" if is_blank(file) else "x", encoding="utf-8") as new:
            new.write(text)
    except FileExistsError:
        raise EditRefused(f"{file} exists already. Choose another name.") from None
