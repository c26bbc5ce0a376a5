"""The characters to change in order to replace, insert, remove or move one entry of YAML."""

from __future__ import annotations

import re
from typing import TypeAlias

from bt_ai.authoring.editing import lines
from bt_ai.authoring.editing.fragments import Fragment
from bt_ai.authoring.editing.lines import Indents, Span, column, indented
from bt_ai.authoring.editing.syntax import Entry, Syntax

Splice: TypeAlias = tuple[int, int, str]
"""The start and the end of what goes, and the text that takes its place."""

_COMMA = re.compile(r"(?:\s|#.*)*+(,)")
_SPACES_TO_MARK = re.compile(r" *(?=[,\]}])")


def spliced(text: str, splices: list[Splice]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def _comment_lines(comments: tuple[str, ...], depth: int) -> str:
    """Comments as lines at the column `depth`, ending where the next line's text starts."""
    return "".join(f"{comment}\n{' ' * depth}" for comment in comments)


def _in_flow(new: Fragment, depth: int) -> str:
    comments = (*new.above, *new.inner, *re.findall("#.*", new.beside))
    return (f"\n{' ' * depth}" if comments else "") + _comment_lines(comments, depth) + new.flow


def _body(new: Fragment, depth: int, entry_depth: int) -> str:
    return indented(new.text + new.beside, entry_depth if new.shape == "inline" else depth)


def replace(
    text: str, holder: Syntax, entry: Entry, new: Fragment, indents: Indents, whole: bool
) -> list[Splice]:
    """Replaces an entry's value. With `whole`, the comment after the old value goes too."""
    old, depth = entry.value, column(text, entry.start)
    colon = ":" if entry.key and entry.head_end == entry.key.end else ""
    gap = colon + " " * (old.start == old.end and not (holder.is_flow and not entry.key))
    after = lines.beside(text, holder, entry)
    if holder.is_flow:
        spaces = _SPACES_TO_MARK.match(text, old.end) if old.start == old.end else None
        written = _in_flow(new, depth + 2)
        written = gap + written + " " * (not written and bool(entry.key) and not gap)
        dropped = [(*after, "")] if whole and after and after.end > after.start else []
        return [(old.start, spaces.end() if spaces else old.end, written), *dropped]
    assert after
    end = after.end if whole else old.end
    if not entry.key:
        inside = column(text, old.start) + len(gap)
        over = lines.above(text, holder, holder.entries.index(entry))
        if over:
            comments = (entry.start, entry.start, _comment_lines(new.above, depth))
            return [comments, (old.start, end, gap + _body(new, inside, depth))]
        return [
            (old.start, end, gap + _comment_lines(new.above, inside) + _body(new, inside, depth))
        ]
    inside = depth + (indents.list if new.shape == "list" else indents.mapping)
    below = f"\n{' ' * inside}{_comment_lines(new.above, inside)}{_body(new, inside, depth)}"
    between = text[entry.head_end : old.start]
    if new.shape == "inline" and not new.above and "#" not in between:
        space = between if between and "\n" not in between else " "
        return [(entry.head_end, end, (space if new.text else "") + _body(new, inside, depth))]
    if "\n" in between:
        return [(entry.head_end + between.rindex("\n"), end, below)]
    comment = "" if whole else after.of(text)
    return [(entry.head_end, after.end, comment + below)]


def insert(
    text: str, holder: Syntax, index: int, key: str, new: Fragment, indents: Indents
) -> list[Splice]:
    """Inserts an item, or a key with no value yet. A `holder` in block style must not be empty."""
    if holder.is_flow:
        return _insert_in_flow(text, holder, index, f"{key}: " if key else "", new)
    first = holder.entries[0]
    depth = column(text, first.start)
    if key:
        written = f"{key}:"
    else:
        own = text[first.start : first.value.start]
        dash = own if re.fullmatch("- +", own) else "-".ljust(indents.dash)
        written = _comment_lines(new.above, depth) + dash + _body(new, depth + len(dash), depth)
    if index:
        after = lines.beside(text, holder, holder.entries[index - 1])
        assert after
        return [(after.end, after.end, f"\n{' ' * depth}{written}")]
    over = None if key else lines.above(text, holder, 0)
    if over:
        return [(over.start, over.start, f"{' ' * depth}{written}\n")]
    return [(first.start, first.start, f"{written}\n{' ' * depth}")]


def _insert_in_flow(text: str, holder: Syntax, index: int, key: str, new: Fragment) -> list[Splice]:
    entries, at = holder.entries, holder.end - 1
    if not entries:
        return [(at, at, key or _in_flow(new, column(text, holder.start) + 1))]
    if entries[0].start == holder.start:  # one pair in a list needs no braces, but two do
        inner = _insert_inline(text, holder, index, key)
        return [(holder.start, holder.start, "{"), *inner, (holder.end, holder.end, "}")]
    near = min(index, len(entries) - 1)
    depth, over = column(text, entries[near].start), lines.above(text, holder, near)
    after = lines.beside(text, holder, entries[near])
    if not over or not after:
        return _insert_inline(text, holder, index, key or _in_flow(new, depth))
    written = " " * depth + _comment_lines((*new.above, *new.inner), depth) + (key or new.flow)
    beside = indented(new.beside, depth)
    if index < len(entries):
        return [(over.start, over.start, f"{written},{beside}\n")]
    end = entries[-1].value.end
    if _COMMA.match(text, end):
        return [(after.end, after.end, f"\n{written},{beside}")]
    comma = " ," if end == entries[-1].head_end else ","
    return [(end, end, comma), (after.end, after.end, f"\n{written}{beside}")]


def _insert_inline(text: str, holder: Syntax, index: int, written: str) -> list[Splice]:
    if index < len(holder.entries):
        return [(holder.entries[index].start, holder.entries[index].start, f"{written}, ")]
    last = holder.entries[-1]
    if last.value.end == last.head_end and (spaces := _SPACES_TO_MARK.match(text, last.head_end)):
        return [(*spaces.span(), f" , {written}")]
    return [(last.value.end, last.value.end, f", {written}")]


def remove(text: str, holder: Syntax, index: int) -> list[Splice]:
    """Removes an entry. An item's comments above go too; a key's may be about more, and stay."""
    entries, entry = holder.entries, holder.entries[index]
    over, after = lines.above(text, holder, index), lines.beside(text, holder, entry)
    if over and after:
        start = over.end if entry.key else over.start
        return [(start - 1, after.end, "")] if start else [(0, min(after.end + 1, len(text)), "")]
    is_last, end = index == len(entries) - 1, entry.value.end
    if after and not holder.is_flow:  # it follows a dash, which the next one now does
        following = len(text) - len(text[after.end :].lstrip())
        return [(entry.start, after.end if is_last else following, "")]
    if not is_last and "#" not in text[end : entries[index + 1].start]:
        return [(entry.start, entries[index + 1].start, "")]
    comma = _COMMA.match(text, end)
    if is_last and index and "#" not in text[entries[index - 1].value.end : entry.start]:
        before = entries[index - 1]
        return [(before.value.end, end, " " * (before.value.end == before.head_end))]
    return [(entry.start, end, ""), *([(*comma.span(1), "")] if comma else [])]


def reorder(text: str, holder: Syntax, order: dict[int, int]) -> list[Splice]:
    """Moves items. `order` gives, for each place that changes, the place whose item comes to it."""
    entries = holder.entries
    bodies = {index: Span(entries[index].start, entries[index].value.end) for index in order}
    overs = {index: lines.above(text, holder, index) for index in order}
    afters = {index: lines.beside(text, holder, entries[index]) for index in order}
    splices = []
    for parts in (overs, bodies, afters):
        spans = {index: span for index, span in parts.items() if span}
        if len(spans) == len(order):
            splices += [(*spans[index], spans[other].of(text)) for index, other in order.items()]
    return splices
