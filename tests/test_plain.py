import json

import numpy as np
import pytest

from bt_ai.plain import for_display, from_plain, printable, show, to_plain


@pytest.mark.parametrize("value", [(1, 2.5), {1: {"$float": [None]}}, {"a"}, float("-inf"), "inf"])
def test_a_value_comes_back_from_json_as_it_was(value):
    assert from_plain(json.loads(json.dumps(to_plain(value), allow_nan=False))) == value


def test_a_huge_value_is_named_rather_than_walked():
    doubled = []
    for _ in range(30):
        doubled = [doubled, doubled]
    for value in (doubled, np.zeros((2000, 2000)), 10**5000):
        assert "too large" in show(from_plain(for_display(value)))
        assert "too large" in show(value)


def test_users_text_cannot_drive_a_terminal():
    assert printable("a\x1b[2Jb\tc") == "a?[2Jb c"
