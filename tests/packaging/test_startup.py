import subprocess
import sys

import pytest

HEAVY = {"dearpygui", "distributed", "numba", "PIL", "py_trees", "pytest", "rich", "scipy"}


@pytest.mark.parametrize(
    ("arguments", "unwanted"), [(["--help"], HEAVY | {"numpy"}), (["check", "ripoff"], HEAVY)]
)
def test_help_and_check_import_nothing_heavy(arguments, unwanted):
    words = [sys.executable, "-X", "importtime", "-m", "bt_ai", *arguments]
    log = subprocess.run(words, capture_output=True, encoding="utf-8", check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert imported & unwanted == set()
