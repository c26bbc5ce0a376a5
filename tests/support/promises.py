"""What a release promises, described in plain data by whichever bt-ai is installed.

It uses only the public API, so that a release and today's code can both run it.
"""

import dataclasses
import hashlib
import importlib
import inspect
import math
import re
from importlib.metadata import distribution

import click
import numpy as np

import bt_ai
import bt_ai.packs

MODULES = ("bt_ai", "bt_ai.packs", "bt_ai.testing")
OTHER_NAMES = ("bt_ai.behaviours.steering:pack", "bt_ai.behaviours.berzerk:pillar_walls")
"""Outside every `__all__`, but shown by the manual."""
INTERNAL = {
    "Pack": "drawings groups",
    "World": "barriers groups is_group is_settled nearest_to outbox request_spawn rows_for "
    "spawn_requests stored withdrawals words",
}
"""By class, the members that serve only the engines and the bundled packs, and may change."""


def _default(value):
    """A default value as text that does not depend on the process or on private names."""
    text = repr(value)
    return "..." if re.search(r"<|\w\(", text) else text


def _parameters(function):
    found = []
    for parameter in inspect.signature(function).parameters.values():
        has_default = parameter.default is not parameter.empty
        default = _default(parameter.default) if has_default else None
        found.append([parameter.name, parameter.kind.name.lower(), default])
    return found


def _attributes(cls):
    """Its public names, among them those that instances are given."""
    names = set()
    for base in (base for base in cls.__mro__ if base.__module__.startswith("bt_ai")):
        names |= {*vars(base), *inspect.get_annotations(base)}
        if inspect.isfunction(start := vars(base).get("__init__")):
            names |= {name for name in start.__code__.co_names if _assigns(base, name)}
    names -= {name for base in cls.__mro__ for name in INTERNAL.get(base.__name__, "").split()}
    return sorted(name for name in names if not name.startswith("_"))


def _assigns(cls, name):
    return re.search(rf"\bself\.{name}\b[^\n(]*=", inspect.getsource(cls))


def _describe(path, value, surface):
    surface[path] = None
    if inspect.isclass(value) and value.__module__.startswith("bt_ai"):
        surface |= {f"{path} is a {b.__name__}": None for b in value.__mro__[1:] if _is_public(b)}
        if dataclasses.is_dataclass(value) or issubclass(value, tuple):
            surface[path] = _parameters(value)
        for name in _attributes(value):
            member = getattr(value, name, None)
            is_ours = (getattr(member, "__module__", None) or "").startswith("bt_ai")
            is_method = inspect.isroutine(member) and is_ours
            surface[f"{path}.{name}"] = _parameters(member) if is_method else None
    elif inspect.isfunction(value):
        surface[path] = _parameters(value)


def _is_public(cls):
    return cls is not object and (cls.__module__ == "builtins" or cls.__name__ in bt_ai.__all__)


def _commands(main, surface):
    context = click.Context(main)
    for name in main.list_commands(context):
        parameters = main.get_command(context, name).params
        surface[f"command {name}"] = [
            [str(place), "positional_only", None if argument.required else "optional"]
            for place, argument in enumerate(p for p in parameters if isinstance(p, click.Argument))
        ]
        for option in (p for p in parameters if isinstance(p, click.Option)):
            shape = "" if option.is_flag else " VALUE..." if option.multiple else " VALUE"
            for flag in option.opts + option.secondary_opts:
                surface[f"command {name} {flag}{shape}"] = None
                for choice in getattr(option.type, "choices", ()):
                    surface[f"command {name} {flag} {choice}"] = None


def _pack(name, pack, surface):
    for leaf in pack.leaves.values():
        surface[f"pack {name}: {leaf.role} {leaf.name}"] = [
            [p.name, "positional_or_keyword", None]
            if p.default is inspect.Parameter.empty
            else [p.name, "positional_or_keyword", _default(p.default)]
            for p in leaf.params
        ]
    facts = [f"column {column.name} = {column.default}" for column in pack.columns]
    facts += [f"body field {column.name}" for column in pack.columns if column.body]
    facts += [f"rule {rule} = {default}" for rule, default in pack.rules.items()]
    facts += [f"requires {other.name}" for other in pack.requires]
    for noun, names in (("kind", pack.kinds), ("metric", pack.metrics), ("shape", pack.shapes)):
        facts += [f"{noun} {each}" for each in names]
    surface |= {f"pack {name}: {fact}": None for fact in facts}


def public_surface():
    """Each public name, with its parameters as [name, kind, default] if it can be called."""
    surface = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            _describe(f"{module.__name__}.{name}", getattr(module, name), surface)
    for module, name in (path.split(":") for path in OTHER_NAMES):
        _describe(f"{module}.{name}", getattr(importlib.import_module(module), name), surface)
    for entry in distribution("bt-ai").entry_points:
        surface[f"entry point {entry.group}: {entry.name}"] = None
        if entry.group == "bt_ai.packs":
            _pack(entry.name, entry.load(), surface)
        elif entry.group == "console_scripts":
            _commands(entry.load(), surface)
    for column in bt_ai.packs.World((1, 1), "open", 60, 0).table.columns.values():
        surface[f"{'body field' if column.body else 'column'} {column.name}"] = None
    return surface


def breaks(old, new):
    """How calls that suit the `old` parameters can fail or change under the `new`."""
    if new is None:
        return ["can no longer be called"]
    found, by_name = [], {name: (kind, default) for name, kind, default in new}
    for place, (name, kind, default) in enumerate(old):
        if kind.startswith("var"):
            found += [] if kind in [each[1] for each in new] else [f"lost *{name}"]
            continue
        in_place = new[place] if place < len(new) else [None, "", None]
        new_kind, new_default = (
            in_place[1:] if kind == "positional_only" else by_name.get(name, ("", None))
        )
        if new_kind not in (kind, "positional_or_keyword"):
            found.append(f"lost '{name}'")
        elif kind == "positional_or_keyword" and in_place[0] != name:
            found.append(f"moved '{name}'")
        elif default is not None and new_default != default:
            found.append(f"changed the default of '{name}' from {default} to {new_default}")
    known = {name for name, _, _ in old}
    for place, (name, kind, default) in enumerate(new):
        was_there = name in known or (place < len(old) and old[place][1] == "positional_only")
        if not was_there and default is None and not kind.startswith("var"):
            found.append(f"now needs '{name}'")
    return found


def arithmetic():
    """A hash of this machine's rounding. Digests can be compared only where it is the same."""
    x = np.linspace(0.01, 40, 4001)
    results = [f(x) for f in (np.sin, np.cos, np.exp, np.log, np.tanh, np.sum)]
    results += [np.arctan2(x, x[::-1] - 20), np.hypot(x, x[::-1]), x**1.7, np.arccos(x / 41), x @ x]
    results += [np.array([f(v) for v in x.tolist()]) for f in (math.sin, math.cos, math.exp)]
    return hashlib.sha256(b"".join(r.tobytes() for r in results)).hexdigest()[:16]


def outcome(sim):
    """Where a simulation has got to: exactly, and in terms that survive a change of rounding."""
    return {
        "digest": sim.digest(),
        "tick": sim.tick,
        "kinds": [entity.kind for entity in sim.entities()],
        "positions": [round(float(x), 4) for e in sim.entities()[:20] for x in e.position],
    }


def brain_steps(brain, ticks):
    """A brain's status, active nodes and blackboard after each of some further ticks."""
    return [
        [brain.tick(0.1).name, list(brain.active), repr(dict(brain.blackboard))]
        for _ in range(ticks)
    ]
