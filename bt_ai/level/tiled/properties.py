"""The custom properties of a Tiled element, as plain values."""

from __future__ import annotations

from collections.abc import Callable

from bt_ai.level.layout import Property
from bt_ai.level.tiled.elements import Element

ObjectLookup = Callable[[int], Property]
"""The value of a property that refers to the object with this id."""


def properties_of(
    element: Element, referred: ObjectLookup = lambda id: None
) -> dict[str, Property]:
    written = element.values.get("properties")
    if isinstance(written, Element):  # JSON before Tiled 1.2
        return {name: _untyped(value, written) for name, value in written.values.items()}
    return {each.text("name"): _typed(each, referred) for each in element.children("properties")}


def is_solid(properties: dict[str, Property]) -> bool:
    """Whether the property `solid` is true. Old maps have no types, so 'true' and 1 count too."""
    values = (value for name, value in properties.items() if name.lower() == "solid")
    return any(str(value).lower() in ("true", "1") for value in values)


def class_of(element: Element) -> str:
    """Tiled 1.9 wrote `class` where earlier and later versions write `type`."""
    return element.text("class") or element.text("type")


def _typed(element: Element, referred: ObjectLookup) -> Property:
    match element.text("type", "string"):
        case "bool":
            return element.flag("value")
        case "int":
            return int(element.number("value", largest=2**53))
        case "float":
            return element.number("value", largest=1e15)
        case "object":
            return referred(element.whole("value", 0))
        case "list":
            return [_typed(item, referred) for item in element.children("value")]
        case "class" if "value" not in element.values:
            return properties_of(element, referred)
        case _:
            return _untyped(element.values.get("value"), element)


def _untyped(value: object, owner: Element, depth: int = 0) -> Property:
    if depth > 16:
        raise owner.wrong("value", "nested less deeply")
    if isinstance(value, Element):
        return {name: _untyped(item, owner, depth + 1) for name, item in value.values.items()}
    if isinstance(value, list):
        return [_untyped(item, owner, depth + 1) for item in value]
    return value if isinstance(value, str | int | float) else None
