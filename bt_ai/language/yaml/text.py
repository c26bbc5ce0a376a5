"""Decodes a file and undoes what editors and web pages do to it, without moving any line."""

from __future__ import annotations

import codecs
import re

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_PASTED_SPACES = "\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000\u0085\u2028\u2029"
_INVISIBLE = "\u200b\u2060\ufeff\u00ad\u200e\u200f\x1a"
_NEEDS_TIDYING = re.compile(f"[\t{_PASTED_SPACES}{_INVISIBLE}]")
_QUOTED_OR_ODD = re.compile(
    r"""(?<!\w)("(?:[^"\\]|\\.)*+"|'[^']*+')""" + f"|([\t{_PASTED_SPACES}])|[{_INVISIBLE}]"
)
_FENCED = re.compile(r"(\s*+```\w*+ *\n)(.*\n) *```\s*+", re.DOTALL)


def encoding_of(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:200]
    if head.count(0) * 4 > len(head):
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def tidy(text: str) -> str:
    """Plain line ends and plain spaces. Quoted text, and tabs that indent, stay as they are."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if fenced := _FENCED.fullmatch(text):  # pasted from a page, with its code fence
        text = "\n" * fenced[1].count("\n") + fenced[2]
    if not _NEEDS_TIDYING.search(text):
        return text
    return "\n".join(map(_tidy_line, text.split("\n")))


def _tidy_line(line: str) -> str:
    content = line.lstrip(" \t")
    indent = line[: len(line) - len(content)]
    content = _QUOTED_OR_ODD.sub(lambda match: match[1] or (" " if match[2] else ""), content)
    if not content.strip() or content.startswith("#"):
        indent = indent.replace("\t", " ")
    return indent + content
