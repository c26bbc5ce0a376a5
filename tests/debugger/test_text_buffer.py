"""Typing in the text editor, with no window."""

import pytest

from bt_ai.debugger.text_buffer import TextBuffer


@pytest.mark.parametrize(
    ("line", "depth"), [("tree:", 2), ("  - name: a", 4), ("  - sequence:", 6), ("  - idle", 2)]
)
def test_a_new_line_is_indented_for_what_comes_next(line, depth):
    buffer = TextBuffer(line, 1, 99)
    buffer.new_line()
    assert buffer.text == line + "\n" + " " * depth


def test_the_caret_keeps_its_column_past_a_short_line():
    buffer = TextBuffer("abcdef\nx\nabcdef", 1, 5)
    buffer.go_down(1)
    buffer.go_down(1)
    assert (buffer.row, buffer.column) == (2, 4)


def test_selected_lines_are_indented_and_outdented_together():
    buffer = TextBuffer("a:\nb\nc\nd", 2)
    buffer.go_down(2, selects=True)
    buffer.indent()
    assert buffer.text == "a:\n  b\n  c\nd"
    buffer.indent(outwards=True)
    assert buffer.text == "a:\nb\nc\nd"


def test_undo_takes_back_a_word_at_a_time_and_redo_brings_it_again():
    buffer = TextBuffer("")
    for character in "one two":
        buffer.insert(character)
    buffer.erase(-1, by_word=True)
    seen = [buffer.text]
    for again in (False, False, False, True):
        buffer.undo(again)
        seen.append(buffer.text)
    assert seen == ["one ", "one two", "one ", "one", "one "]
