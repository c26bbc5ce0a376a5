"""The reader, the schema and the manual all follow the one description of each key."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator

import bt_ai
from bt_ai.cli.main import main
from bt_ai.language.scenario import keys

TABLES = {name: table for name, table in vars(keys).items() if name.endswith("_KEYS")}
WHOLE = {
    "scenario": "s",
    "map": {"plan": "..\n.E", "legend": {"E": {"place": "exit"}}},
    "world": {},
    "obstacles": [{"at": [1, 1], "radius": 1}],
    "spawn": [{"agent": "ripoff/tank.yaml", "sleep": {"beyond": 1, "from": "tank"}}],
}
ROUTES = {
    "SCENARIO_KEYS": [],
    "WORLD_KEYS": ["world"],
    "MAP_KEYS": ["map"],
    "LEGEND_KEYS": ["map", "legend", "E"],
    "OBSTACLE_KEYS": ["obstacles", 0],
    "SPAWN_KEYS": ["spawn", 0],
    "SLEEP_KEYS": ["spawn", 0, "sleep"],
}


@pytest.fixture(scope="module")
def schema():
    return Draft7Validator(json.loads(CliRunner().invoke(main, ["schema"]).stdout))


def test_the_manual_has_every_key():
    pages = (Path(__file__).parents[3] / "docs" / name for name in ("language.md", "levels.md"))
    code = re.findall(r"`([^`\n]+)`", "".join(page.read_text(encoding="utf-8") for page in pages))
    words = set(re.findall(r"\w+", " ".join(code)))
    assert {key for table in TABLES.values() for key in table} - words == set()


@pytest.mark.parametrize("table", TABLES)
def test_the_reader_and_the_schema_both_refuse_a_value_of_no_form(schema, table):
    assert schema.is_valid(WHOLE) and bt_ai.Simulation.loads(json.dumps(WHOLE)).entities("tank")
    for key in TABLES[table]:
        holder = document = json.loads(json.dumps(WHOLE))
        for step in ROUTES[table]:
            holder = holder[step]
        holder |= {"kind": "gem"} if table == "LEGEND_KEYS" else {}
        holder[key] = [[[{"odd": 1}]]]
        assert not schema.is_valid(document), key
        with pytest.raises(bt_ai.LoadError):
            bt_ai.Simulation.loads(json.dumps(document))


def test_the_schema_takes_a_number_with_underscores_as_an_editor_reads_it(schema):
    def with_count(count):
        return schema.is_valid({"scenario": "s", "spawn": [{"kind": "a", "count": count}]})

    assert (with_count("10_000"), with_count("many")) == (True, False)
