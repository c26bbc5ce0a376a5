"""A program written against a release keeps working: its names and arguments are all still here."""

import json
import re
from pathlib import Path

import pytest

from support.promises import breaks, public_surface

RELEASES = sorted(Path(__file__).parent.glob("release-*.json"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_everything_that_a_release_offered_is_still_offered(release):
    then, now = json.loads(release.read_text(encoding="utf-8")), public_surface()
    broken = [f"{name} is gone" for name in then if name not in now]
    for name in then.keys() & now.keys():
        if then[name] is not None:
            broken += [f"{name} {how}" for how in breaks(then[name], now[name])]
    assert broken == []


def test_each_name_that_the_next_release_would_promise_is_in_the_manual():
    then = json.loads(RELEASES[-1].read_text(encoding="utf-8"))
    pages = (Path(__file__).parents[2] / "docs").rglob("*.md")
    manual = " ".join(page.read_text(encoding="utf-8") for page in pages)
    shown = set(re.findall(r"\w+", " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", manual))))
    new = [name for name in public_surface() if re.fullmatch(r"bt_ai[\w.]+", name)]
    assert [name for name in new if name not in then and name.split(".")[-1] not in shown] == []


A, B = ["a", "positional_or_keyword", None], ["b", "positional_or_keyword", "1"]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ([A, B, ["c", "keyword_only", "None"]], []),
        ([A], ["lost 'b'"]),
        ([A, ["b", "keyword_only", "1"]], ["lost 'b'"]),
        ([A, ["c", "positional_or_keyword", "0"], B], ["moved 'b'"]),
        ([A, [*B[:2], "2"]], ["changed the default of 'b' from 1 to 2"]),
        ([A, B, ["c", "keyword_only", None]], ["now needs 'c'"]),
    ],
)
def test_a_parameter_may_be_added_but_not_lost_moved_or_changed(new, expected):
    assert breaks([A, B], new) == expected
