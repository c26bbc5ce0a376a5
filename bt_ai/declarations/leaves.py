"""One description of each leaf, read from its signature and docstring."""

from __future__ import annotations

import enum
import inspect
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, overload

from bt_ai.declarations.types import EntityRef, Reads, ValueType
from bt_ai.errors import UsageError

Function = TypeVar("Function", bound=Callable[..., Any])
LeafRole = Literal["action", "condition", "sense", "behaviour", "order"]
PortRole = Literal["input", "output"]
REQUIRED: Any = inspect.Parameter.empty
MARK = "__bt_ai_leaf__"
_ARRAY_FORM = "__bt_ai_array_form__"
_PLAIN_TYPES: dict[Any, ValueType] = {
    float: "number",
    int: "number",
    bool: "flag",
    str: "text",
    list: "list",
}
_BUILT_IN = {plain.__name__: plain for plain in _PLAIN_TYPES}


class Computed(str):
    """An argument's default that differs for each agent, as the expression that gives it."""


SELF: Any = Computed("self")
"""The agent itself, for `Entities` or `Points`."""
RANDOM: Any = Computed("random()")
"""A number in [0, 1) for `Numbers`, drawn for this call site, agent and tick."""


@dataclass(frozen=True)
class Param:
    """One argument of a leaf: how it is read from YAML, and how the function receives it."""

    name: str
    type: ValueType = "any"
    default: Any = REQUIRED
    per_row: bool = False
    accepts_none: bool = False
    whole: bool = False
    choices: Mapping[str, Any] = field(default_factory=dict)
    """For an enum or a Literal: the words that may be written, and the value of each."""
    with_ids: bool = False

    @property
    def aims(self) -> bool:
        """Whether an action fails when this argument is nobody or nowhere."""
        return self.type in ("point", "entity") and not self.accepts_none


@dataclass(frozen=True)
class Leaf:
    """A leaf or a sense: its function, its arguments and how it ends."""

    name: str
    role: LeafRole
    function: Callable[..., Any]
    params: tuple[Param, ...] = ()
    doc: str = ""
    returns: ValueType = "any"
    kernel: bool = False
    """Called as `function(world, rows, ...)` for many agents, not as `function(agent, ...)`."""
    injected: frozenset[str] = frozenset()
    """Parameters that the engine fills in, such as `brain` and `starting`."""
    takes_anything: bool = False
    """Has `**kwargs`. Arguments that it does not name are expressions, or else text."""
    succeeds: str = ""
    fails: str = ""
    seldom_fails: bool = False
    """Its `fails` catches only an unusable body or argument, so lint does not count on it."""
    instant: bool = False
    claims: str = ""
    """What an order takes for itself, so that two with the same claim clash in a `parallel`."""
    takes_item: bool = False
    """Its value is a spawn item, whose agent the scenario loads."""
    false_without_world: bool = False
    """A pack's sense that a lone Brain can answer too: it never holds there."""
    array_form: Callable[..., Any] | None = None
    scalar_form: Callable[..., Any] | None = None
    ports: Mapping[str, PortRole] = field(default_factory=dict)
    """Those of a Behaviour's `params` that are py_trees ports."""
    setup: Mapping[str, Any] = field(default_factory=dict)
    """The keywords offered to a Behaviour's `setup`."""

    @property
    def is_private(self) -> bool:
        """A pack's sense named with a leading `_` serves its orders, and is not listed."""
        return self.kernel and self.name.startswith("_")

    @property
    def in_expressions(self) -> bool:
        return self.role in ("condition", "sense")

    @property
    def as_node(self) -> bool:
        return self.role != "sense" or self.returns == "flag"

    @property
    def needs_arguments(self) -> bool:
        return any(param.default is REQUIRED for param in self.params)

    def signature(self) -> str:
        names = [p.name if p.default is REQUIRED else f"[{p.name}]" for p in self.params]
        return f"{self.name}({', '.join(names)})"


class _Decorator:
    """Marks a user's function as a leaf of one role, with or without `name=`."""

    def __init__(self, role: LeafRole, doc: str) -> None:
        self._role = role
        self.__doc__ = doc

    @overload
    def __call__(self, function: Function, /) -> Function: ...
    @overload
    def __call__(self, /, *, name: str) -> Callable[[Function], Function]: ...
    def __call__(self, function: Any = None, /, *, name: str | None = None) -> Any:
        def mark(target: Function) -> Function:
            setattr(target, MARK, (self._role, name or target.__name__))
            return target

        return mark if function is None else mark(function)


action = _Decorator(
    "action",
    """Make `function(agent, ...)` a leaf. It returns a Status or a bool; None is SUCCESS.

    A generator spans ticks: `yield` is RUNNING, and an interruption closes it.
    """,
)
condition = _Decorator(
    "condition", "Make `function(agent, ...) -> bool` a leaf, and callable in expressions."
)
sense = _Decorator("sense", "Make `function(agent, ...)` callable in expressions.")


def array_form(leaf: Callable[..., Any]) -> Callable[[Function], Function]:
    """Give a leaf a form `function(world, rows, ...)` that the crowd engine calls once for all.

    Numbers, booleans, points and entities arrive as arrays. It returns an array of the values, or
    of the Statuses or bools, that the leaf would return; an action may return one for all.
    """

    def attach(function: Function) -> Function:
        setattr(leaf, _ARRAY_FORM, function)
        return function

    return attach


def describe(
    function: Callable[..., Any], role: LeafRole, name: str, *, kernel: bool = False
) -> Leaf:
    """Read a leaf's description from a function, or from a py_trees Behaviour's constructor."""
    signature = inspect.signature(function)
    parameters = list(signature.parameters.values())
    leading = 0 if role == "behaviour" else 2 if kernel else 1
    if len(parameters) < leading:
        needed = "world, rows" if kernel else "agent"
        raise UsageError(f"the leaf '{name}' must take ({needed}) first: def {name}({needed}, ...)")
    injectable = {"starting"} if kernel else {"brain"}
    if role == "behaviour":
        injectable |= {"name", "agent"}
    named = [p for p in parameters[leading:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    injected = {p.name for p in named if p.name in injectable}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    if role == "behaviour" and takes_any:
        injected.add("name")  # for a constructor that hands its **kwargs on to py_trees
    returned = read_annotation(function, signature.return_annotation, Param(""))
    return Leaf(
        name,
        role,
        function,
        tuple(
            read_annotation(function, p.annotation, Param(p.name, default=p.default))
            for p in named
            if p.name not in injectable
        ),
        doc=inspect.cleandoc(function.__doc__ or ""),
        returns="flag" if role == "condition" else returned.type,
        kernel=kernel,
        injected=frozenset(injected),
        takes_anything=takes_any and role != "behaviour",
        array_form=getattr(function, _ARRAY_FORM, None),
    )


def _resolve(owner: Callable[..., Any], annotation: Any) -> Any:
    """One annotation at a time, so that a name imported only for type checkers spoils no other."""
    function = inspect.unwrap(owner.__init__ if inspect.isclass(owner) else owner)
    namespace = getattr(function, "__globals__", {})
    if type(annotation) is str:  # most are one name, which need not be compiled
        named = namespace.get(annotation, _BUILT_IN.get(annotation))
        if type(named) is type or typing.get_origin(named) is typing.Annotated:
            return named
    holder = types.SimpleNamespace(__annotations__={"value": annotation})
    try:
        return typing.get_type_hints(holder, namespace, include_extras=True)["value"]
    except (NameError, AttributeError, TypeError, SyntaxError):
        return Any


def read_annotation(owner: Callable[..., Any], annotation: Any, bare: Param) -> Param:
    if annotation is REQUIRED:
        hint: Any = type(bare.default) if isinstance(bare.default, str | enum.Enum) else Any
    else:
        hint = _resolve(owner, annotation)
    accepts_none = bare.default is None
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        members = [member for member in typing.get_args(hint) if member is not type(None)]
        accepts_none = accepts_none or len(members) < len(typing.get_args(hint))
        hint = members[0] if len(members) == 1 else Any
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    reads = next((item for item in arguments if isinstance(item, Reads)), None)
    choices: dict[str, Any] = {}
    if origin is Literal and all(isinstance(word, str) for word in arguments):
        choices = {word: word for word in arguments}
    elif inspect.isclass(hint) and issubclass(hint, enum.Enum):
        choices = {m.value: m for m in hint if isinstance(m.value, str)}
        choices |= {m.name: m for m in hint if m.name.lower() not in choices}
    if reads is None:
        is_entity = inspect.isclass(hint) and issubclass(hint, EntityRef)
        plain = _PLAIN_TYPES.get(origin or hint, "any")
        reads = Reads("text" if choices else "entity" if is_entity else plain)
    return Param(
        bare.name,
        reads.type,
        bare.default,
        reads.per_row,
        accepts_none,
        hint is int,
        choices,
        reads.with_ids,
    )
