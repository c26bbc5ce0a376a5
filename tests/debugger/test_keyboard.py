"""Shortcuts, from the keys that are down in each frame."""

import pytest

pytest.importorskip("dearpygui")
from bt_ai.debugger import keyboard


@pytest.mark.parametrize(
    ("frames", "chords"),
    [
        (["ModCtrl X", ""], ["Ctrl+X"]),
        (["ModCtrl", "ModCtrl", "X"], ["Ctrl+X"]),
        (["ModCtrl", "", "X"], ["X"]),
        (["ModCtrl S", "ModCtrl", "X"], ["Ctrl+S", "X"]),
    ],
)
def test_a_modifier_counts_if_it_came_up_in_the_frame_of_its_first_key(monkeypatch, frames, chords):
    keys, found = keyboard.Keyboard(["Ctrl+S", "Ctrl+X", "X"]), []
    for frame in frames:
        monkeypatch.setattr(keyboard, "is_down", frame.split().__contains__)
        found += keys.pressed()
    assert found == chords
