"""Leaves from Python: the objects given as `leaves=`, and the files that `uses` names."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from bt_ai.declarations.leaves import (
    MARK,
    REQUIRED,
    Leaf,
    Param,
    PortRole,
    describe,
    read_annotation,
)
from bt_ai.declarations.pack import Pack
from bt_ai.errors import UsageError

_SOURCE = "__bt_ai_source__"


def collect(offered: Iterable[Any]) -> Iterator[Leaf | Pack]:
    for item in offered:
        if (declared := _declared(item)) is not None:
            yield declared
        elif inspect.isroutine(item):
            raise UsageError(
                f"'{item.__name__}' is not a leaf. Put @bt_ai.action, @bt_ai.condition or "
                "@bt_ai.sense above it."
            )
        elif inspect.ismodule(item) or inspect.isclass(item):
            yield from _members(item)
        else:
            raise UsageError(
                f"{item!r} cannot be used in leaves=. Give decorated functions, a module or class "
                "that holds them, or py_trees Behaviour classes."
            )


def _is_behaviour(item: Any) -> bool:
    # Told by name, so that checking a file does not pay for importing py_trees.
    bases = item.__mro__ if inspect.isclass(item) else ()
    return any(base.__module__ == "py_trees.behaviour" for base in bases)


def _declared(item: Any) -> Leaf | Pack | None:
    if isinstance(item, Leaf | Pack):
        return item
    if _is_behaviour(item):
        return _with_ports(describe(item, "behaviour", item.__name__), item)
    if callable(item) and isinstance(mark := getattr(item, MARK, None), tuple):
        return describe(item, *mark)
    return None


def _with_ports(leaf: Leaf, behaviour: Any) -> Leaf:
    """Its py_trees ports as further arguments. A constructor's parameter wins over a port."""
    if not hasattr(behaviour, "INPUT_PORTS") or not hasattr(behaviour, "output_ports"):
        return leaf
    own = [base for base in behaviour.__mro__ if not base.__module__.startswith("py_trees.")]
    codes = [getattr(each, "__code__", None) for base in own for each in vars(base).values()]
    wires_itself = any(code and "setup_ports" in code.co_names for code in codes)
    params, ports = {param.name: param for param in leaf.params}, dict[str, PortRole]()
    for name, port in behaviour.input_ports().items():
        if name not in params:
            is_needed = port.required and not port.has_default and not wires_itself
            bare = Param(name, default=REQUIRED if is_needed else port.default_value)
            params[name], ports[name] = read_annotation(behaviour, port.data_type, bare), "input"
    for name in (name for name in behaviour.output_ports() if name not in params):
        params[name], ports[name] = Param(name, default=None), "output"
    return dataclasses.replace(leaf, params=tuple(params.values()), ports=ports)


def _members(holder: Any) -> Iterator[Leaf | Pack]:
    for name, member in inspect.getmembers(holder):
        if name.startswith("_"):
            continue
        is_base = _is_behaviour(member) and (
            inspect.isabstract(member) or member.__module__.startswith("py_trees.")
        )
        if is_base or (declared := _declared(member)) is None:
            continue
        is_method = inspect.isclass(holder) and inspect.isfunction(
            inspect.getattr_static(holder, name)
        )
        yield (
            _overridable(declared, holder, name)
            if is_method and isinstance(declared, Leaf)
            else declared
        )


def _overridable(leaf: Leaf, owner: type, name: str) -> Leaf:
    """A method as a leaf, which a subclass's own version replaces as in any other call."""

    @functools.wraps(leaf.function)
    def call(agent: Any, *args: Any, **arguments: Any) -> Any:
        method = getattr(type(agent), name) if isinstance(agent, owner) else leaf.function
        return method(agent, *args, **arguments)

    return dataclasses.replace(leaf, function=call)


def import_file(path: Path) -> ModuleType:
    """The module in a file, shared with any `import` of it, and run again once it has changed."""
    path = path.resolve()
    source = path.read_bytes()
    name = f"_bt_ai_uses_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    for candidate in (name, path.stem, "__main__"):
        module = sys.modules.get(candidate)
        file = getattr(module, "__file__", None)
        is_that_file = file and Path(file).resolve() == path
        if not module or not is_that_file:
            continue
        if candidate == "__main__" or vars(module).setdefault(_SOURCE, source) == source:
            return module
    spec = spec_from_file_location(name, path, loader=SourceFileLoader(name, str(path)))
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    sys.path.insert(0, str(path.parent))
    try:
        # Compiled afresh: cached bytecode misses an edit made within the same second.
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        sys.path.remove(str(path.parent))
    vars(module)[_SOURCE] = source
    return module
