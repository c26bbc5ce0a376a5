"""Follows a walk of the manual in the real window, by the words in which the page gives it.

Text in italics must come to be on screen. With BT_AI_RETAKE=1 the page's pictures are retaken.
"""

import os
import re
import shlex
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
_KEYS = {"←": "Left", "→": "Right", "↑": "Up", "↓": "Down", "Space": "space", "Esc": "Escape"}
_PANES = {"tree": "TREE", None: None}
_POINT = r"\((\d+), (\d+)\)"


def section(page, heading):
    text = (DOCS / page).read_text(encoding="utf-8")
    return text.partition(f"## {heading}\n")[2].partition("\n## ")[0]


def command(walk):
    """The words after `bt-ai` in its first block of shell."""
    return shlex.split(re.search(r"```sh\nbt-ai (.*)", walk)[1], comments=True)


def _press(window, chord):
    parts = [
        _KEYS.get(part, part if part[-1].isdigit() else part.lower()) for part in chord.split("+")
    ]
    window.press("+".join(parts))


def _click_points(window, points):
    for x, y in re.findall(_POINT, points):
        window.click(window.at(int(x), int(y)))


def _pick(window, word, label):
    window.click(window.beside(label, kind="mvButton"))
    window.type(word)


def _fill(window, label, text):
    window.click(window.beside(label))
    window.type(text)


def _double_click_line(window, number):
    row = window.wait_for(f"{number:>4}", under="Source", kind="drawn").box
    window.double_click((row.right + 200, row.centre[1]))


def _drag_node(window, name, other):
    start, onto = (window.wait_for(each, under="TREE").box for each in (name, other))
    window.drag(start.centre, (onto.centre[0], onto.y - 2))


def retake(window, file):
    window.look(4)
    assert window.faults() == []
    if os.environ.get("BT_AI_RETAKE"):
        window.picture().quantize(255, dither=0).save(DOCS / file, optimize=True)


_PHRASES = {
    rf"click at ((?:{_POINT}(?:,| and)? ?)+)": lambda window, points, *_: _click_points(
        window, points
    ),
    r"double-click line (\d+)": _double_click_line,
    r"click \*\*(.+?)\*\*(?: in the (tree))?": lambda w, words, pane: w.click(words, _PANES[pane]),
    rf"drag from {_POINT} to {_POINT}": lambda w, *n: w.drag(
        *(w.at(int(x), int(y)) for x, y in (n[:2], n[2:]))
    ),
    r"drag \*\*(.+?)\*\* to the top edge of \*\*(.+?)\*\*": _drag_node,
    r"press `(.+?)`": _press,
    r"enter `(.+?)`": lambda window, text: window.type(text),
    r"pick `(.+?)` from the ▾ beside \*\*(.+?)\*\*": _pick,
    r"set \*\*(.+?)\*\* to `(.+?)`": _fill,
    r"!\[.*?\]\((.+?)\)": retake,
    r"(?<![*\w])\*([^* ][^*]*)\*(?!\*)": lambda window, words: window.wait_for(words),
}
_ANY = re.compile("|".join(f"(?:{phrase})" for phrase in _PHRASES), re.IGNORECASE)


def follow(window, walk):
    """Does all that the numbered steps say. No key or button may be named in other words."""
    steps = re.sub(r"(?s)```.*?```", "", walk[walk.index("**1. ") :])
    text = " ".join(re.sub(r"\*\*\d+\. .*?\*\*", "", steps).split())
    assert "**" not in _ANY.sub("", text)
    for found in _ANY.finditer(text):
        for phrase, act in _PHRASES.items():
            if said := re.fullmatch(phrase, found[0], re.IGNORECASE):
                act(window, *said.groups())
                break
