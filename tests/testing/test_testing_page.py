"""docs/testing.md, run as it is written."""

import re
from pathlib import Path

from bt_ai.testing.yaml_cases import grammar
from support import manual

PAGE = Path(__file__).parents[2] / "docs" / "testing.md"


def test_the_page_runs_as_written(tmp_path):
    exits_with_1 = {"bt-ai mutate": lambda reader, words: reader.run(words).stdout}
    assert len(manual.follow(PAGE, tmp_path, instead=exits_with_1).done) == 4


def test_the_page_has_every_key_of_a_yaml_test():
    code = " ".join(re.findall(r"`([^`\n]+)`", PAGE.read_text(encoding="utf-8")))
    tables = [table for name, table in vars(grammar).items() if name.endswith("_KEYS")]
    assert {key for table in tables for key in table} <= set(re.findall(r"\w+", code))
