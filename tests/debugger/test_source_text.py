import pytest

from bt_ai.debugger.panes import source_text
from bt_ai.debugger.widgets import theme

LINE = "      while: distance(nearest(tank)) < 30 and 'a # b' != name  # keep apart"


@pytest.mark.parametrize("columns", [12, 20, 47, 200])
def test_wrapping_loses_no_character_and_stays_within_the_columns(columns):
    rows = source_text.rows(f"a: 1\n\n{LINE}\n", columns)
    pieces = [piece for row in rows if row.line == 3 for piece in row.pieces]
    assert "".join(words for _, words, _ in pieces).replace(" ", "") == LINE.replace(" ", "")
    assert max(column + len(words) for column, words, _ in pieces) <= columns
    assert [row.line for row in rows if row.is_first] == [1, 2, 3]


def test_only_a_real_comment_is_dimmed():
    (row,) = source_text.rows(LINE, 200)
    assert [words for _, words, colour in row.pieces if colour == theme.FAINT] == ["# keep apart"]
