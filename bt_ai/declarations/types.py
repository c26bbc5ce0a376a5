"""The annotations that tell the loader how to read an argument."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

ValueType: TypeAlias = Literal[
    "any", "number", "flag", "text", "kind", "point", "entity", "list", "none"
]


@dataclass(frozen=True)
class Reads:
    """Annotation metadata that gives a leaf argument's type, and whether it comes as an array."""

    type: ValueType
    per_row: bool = False
    with_ids: bool = False


class EntityRef:
    """An entity's identity, apart from any world."""

    __slots__ = ("id", "kind")

    def __init__(self, id: int, kind: str) -> None:
        self.id = id
        self.kind = kind

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EntityRef) and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    def _field(self, name: str) -> Any:
        """`entity.name` in an expression."""
        if name not in ("id", "kind"):
            raise LookupError(f"'{name}' of {self.kind} {self.id} is not known without its world")
        return getattr(self, name)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.id}>"


Kind: TypeAlias = Annotated[str, Reads("kind")]
"""The name of a kind of entity, or of a variant."""
Point: TypeAlias = Annotated[tuple[float, float], Reads("point")]
"""A place. An entity given for it arrives as its position."""

# A kernel gets, and a sense returns, one value for each row. These alias Any so that a plain
# default such as `weight: Numbers = 1` type-checks.
Numbers: TypeAlias = Annotated[Any, Reads("number", per_row=True)]
"""An array of numbers."""
Flags: TypeAlias = Annotated[Any, Reads("flag", per_row=True)]
"""An array of booleans."""
Entities: TypeAlias = Annotated[Any, Reads("entity", per_row=True)]
"""An array of entity ids, in which 0 is nobody."""
Points: TypeAlias = Annotated[Any, Reads("point", per_row=True)]
"""An array of shape (n, 2), in which NaN is nowhere."""


class TargetArrays(NamedTuple):
    """Points, with the id of the entity that was given for each, or 0 for a mere point."""

    points: Any
    ids: Any


Targets: TypeAlias = Annotated[TargetArrays, Reads("point", per_row=True, with_ids=True)]
"""Entities or points, for a kernel that needs to know which."""
