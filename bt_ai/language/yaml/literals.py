"""Numbers, flags and names, read as a programmer means them rather than by YAML 1.1's rules."""

from __future__ import annotations

import itertools
import math
import re
import unicodedata
from collections.abc import Collection
from typing import Any

from bt_ai import limits
from bt_ai.declarations.types import EntityRef, ValueType
from bt_ai.language.diagnostics import Fault
from bt_ai.language.yaml.values import Scalar, Value, YamlList, YamlMap, as_text, is_empty

EXACT_INTEGER = 2**53
WORDS: dict[str, Any] = {"true": True, "false": False, "none": None, "null": None, "inf": math.inf}
SECONDS_PER_UNIT = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "minute", "minutes"), 60.0),
}
SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(\d[\d_]*\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?\.?inf", re.IGNORECASE)
_WITH_UNIT = re.compile(r"(.*[\d.])\s*([a-z]+)", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?\d+(,\d+)+(\.\d+)?\s*[a-z]*", re.IGNORECASE)


def plain_characters(text: str) -> str:
    """Full-width digits and typographic minus signs as their ASCII forms.

    Superscripts, fractions and circled digits stay, to be refused: 10² must not become 102.
    """
    if text.isascii():
        return text
    pieces = itertools.groupby(text, key=lambda letter: unicodedata.category(letter) == "No")
    text = "".join(
        "".join(piece) if stays else unicodedata.normalize("NFKC", "".join(piece))
        for stays, piece in pieces
    )
    return re.sub("[\u2212\u2013]", "-", text)


def plain_name(text: str) -> str:
    """The one reading of a name, which is the one that an expression gives it."""
    plain = plain_characters(text)
    return plain if plain.isidentifier() else text


def as_declared(name: str, declared: Collection[str]) -> str:
    """The declared name that an expression's word stands for, in whatever width it was typed."""
    if name in declared:
        return name
    return next((each for each in declared if plain_name(each) == name), name)


def as_name(value: Value, what: str) -> str:
    return plain_name(as_text(value, what))


def parse_number(text: str) -> int | float | None:
    text = plain_characters(text).strip()
    if len(text) > 400:
        return None
    if re.fullmatch(r"[-+]?0(x[0-9a-f]{1,13}|o[0-7]{1,17}|b[01]{1,53})", text, re.IGNORECASE):
        return int(text, 0)
    if not _NUMBER.fullmatch(text):
        return None
    digits = text.replace("_", "").lower().replace(".inf", "inf")
    number = float(digits)
    whole = digits.lstrip("+-").isdigit() and abs(number) <= EXACT_INTEGER
    return int(number) if whole else number


def parse_seconds(text: str) -> float | None:
    """The length of a time that has a unit, such as 2s or 250ms."""
    timed = _WITH_UNIT.fullmatch(text[:400].strip())
    if not timed or timed[2].lower() not in SECONDS_PER_UNIT:
        return None
    amount = parse_number(timed[1])
    return None if amount is None else round(amount * SECONDS_PER_UNIT[timed[2].lower()], 12)


def refuse_decimal_comma(scalar: Scalar) -> None:
    if _DECIMAL_COMMA.fullmatch(scalar.text.strip()):
        text = scalar.text.strip()
        fix = f"For a decimal write {text.replace(',', '.', 1)}; for a place write [x, y]."
        raise Fault(scalar.at, f"'{text}' has a comma in a number", fix)


def literal(value: Value, depth: int = 0) -> Any:
    if depth > limits.VALUE_DEPTH // 2:
        raise Fault(value.at, "this value is nested too deep", "Flatten it.")
    if isinstance(value, YamlList):
        return [literal(item, depth + 1) for item in value.items]
    if isinstance(value, YamlMap):
        return {key.text: literal(item, depth + 1) for key, item in value}
    if value.quoted:
        return value.text
    return None if is_empty(value) else _plain_literal(value)


def _plain_literal(scalar: Scalar) -> Any:
    text, word = scalar.text, scalar.text.lower()
    if word in WORDS:
        return WORDS[word]
    if (number := parse_number(text)) is not None:
        return number
    if word in SWITCHES:
        fix = f'Write {str(SWITCHES[word]).lower()}, or "{text}" in quotes.'
        raise Fault(scalar.at, f"'{text}' could be a boolean or a word", fix)
    refuse_decimal_comma(scalar)
    if text.startswith("(") and text.endswith(")"):
        parts = [parse_number(part) for part in text[1:-1].split(",")]
        if len(parts) == 2 and None not in parts:
            return tuple(parts)
    if (seconds := parse_seconds(text)) is not None:
        return seconds
    timed = _WITH_UNIT.fullmatch(text[:400])
    if timed and timed[2].lower() in ("tick", "ticks") and parse_number(timed[1]) is not None:
        fix = f"Write {timed[1]} here, and the unit where it is used: 'wait: NAME ticks'."
        raise Fault(scalar.at, "a value cannot be in ticks", fix)
    if re.match(r"[-+.]?\d|\(", plain_characters(text)) or re.search(r"\s[-+*/]\s|\w\(", text):
        fix = "Write a number, a point or a list, or quote text. Expressions go in the tree."
        raise Fault(scalar.at, f"'{text}' is not a literal value", fix)
    return text


def type_of(value: Any) -> ValueType:
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "flag"
    if isinstance(value, int | float):
        return "number"
    if isinstance(value, str):
        return "text"
    if isinstance(value, tuple | list):
        return "point" if isinstance(value, tuple) else "list"
    return "entity" if isinstance(value, EntityRef) else "any"


def as_flag(value: Value, what: str) -> bool:
    word = as_text(value, what).lower()
    if word not in SWITCHES:
        raise Fault(value.at, f"{what} cannot be '{word}'", "Write true or false.")
    return SWITCHES[word]


def as_number(value: Value, what: str, minimum: float = -math.inf, *, finite: bool = True) -> float:
    if isinstance(value, Scalar):
        refuse_decimal_comma(value)
    number = parse_number(value.text) if isinstance(value, Scalar) else None
    if number is None or (finite and abs(number) > 1e15):
        raise Fault(value.at, f"{what} must be a number", "Write one such as 3 or 0.5.")
    if number < minimum:
        raise Fault(value.at, f"{what} cannot be {number}", f"Write at least {minimum:g}.")
    return number


def as_whole(value: Value, what: str, minimum: int = 0) -> int:
    number = as_number(value, what, minimum)
    if number != int(number):
        raise Fault(value.at, f"{what} must be a whole number", f"Write {round(number)}.")
    return int(number)


def as_numbers(value: Value, what: str, names: str) -> tuple[float, ...]:
    """A list with one number for each of `names`, such as 'x, y'."""
    items: tuple[Value, ...] = value.items if isinstance(value, YamlList) else ()
    if isinstance(value, Scalar) and value.text.startswith("("):
        items = tuple(Scalar(value.at, part) for part in value.text.strip("()").split(","))
    if len(items) != names.count(",") + 1:
        raise Fault(value.at, f"{what} must be a list of numbers", f"Write [{names}].")
    return tuple(float(as_number(item, f"each part of {what}")) for item in items)
