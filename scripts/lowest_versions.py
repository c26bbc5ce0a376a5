"""Prints pip constraints that hold each dependency to the lowest that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
extras = project["optional-dependencies"]
for requirement in (*project["dependencies"], *extras["fast"], *extras["cluster"]):
    wanted, semicolon, marker = requirement.partition(";")
    if not (found := re.match(r"([\w.-]+)\s*>=\s*([\w.]+)", wanted)):
        raise SystemExit(f"pyproject.toml gives no lowest version in '{requirement}'")
    print(f"{found[1]}=={found[2]}{semicolon}{marker}")
