"""A scenario's `never`: the invariants that `bt-ai hunt` checks. A plain run ignores them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bt_ai.language.scenario.spec import Never
from bt_ai.language.yaml.values import Scalar, Value, YamlMap, as_items, as_text

_OF_A_KIND = re.compile(r"\s*([\w-]+)\s*:\s*")


def read_never(section: Value | None) -> Iterator[Never]:
    """Each item is an expression, or `KIND: EXPRESSION` as a mapping or as text. Raises Fault."""
    for item in as_items(section):
        if isinstance(item, YamlMap):
            for kind, expressions in item:
                for each in as_items(expressions) or (expressions,):
                    yield Never(kind, Scalar(each.at, as_text(each, "'never'")))
        elif found := _OF_A_KIND.match(text := as_text(item, "'never'")):
            at = item.at._replace(column=item.at.column + found.end())
            yield Never(Scalar(item.at, found[1]), Scalar(at, text[found.end() :]))
        else:
            yield Never(None, Scalar(item.at, text))
