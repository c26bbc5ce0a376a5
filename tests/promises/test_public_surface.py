"""A program written against a release keeps working: its names and arguments are all still here."""

import json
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
