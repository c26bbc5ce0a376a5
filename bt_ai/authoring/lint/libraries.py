"""Reads a file of subtrees for lint, without an agent that calls them.

Names that it does not define may be its caller's.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from bt_ai.language.agent.grammar import OTHER_WORDS, RESERVED
from bt_ai.language.agent.tree_reader import TreeReader
from bt_ai.language.agent.vocabulary import LoadOptions, Vocabulary
from bt_ai.language.diagnostics import Diagnostic, LoadError, Position, Report, closest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.scope import Scope
from bt_ai.language.yaml.literals import WORDS
from bt_ai.language.yaml.values import Scalar

_WORD = re.compile(r"[^\W\d]\w*")


def read_library(path: Path, options: LoadOptions) -> Vocabulary:
    """Raises LoadError with the errors that the file would have whichever agent used it."""
    report, at = Report(), Position(str(path))
    vocabulary = Vocabulary(report, options, at)
    vocabulary.use(Scalar(at, str(path)), Path())
    report.raise_errors()
    known = {*vocabulary.leaves, *vocabulary.subtrees, *RESERVED, *WORDS}
    words = {word for text in report.sources.values() for word in _WORD.findall(text)}
    senses = {name for name, leaf in vocabulary.leaves.items() if leaf.in_expressions}
    # A caller's key may share its name with a node, but not with a sense.
    callers, keys = words - known, words - senses - WORDS.keys()
    with suppress(LoadError):  # raised at the limit of errors, which are all in the report
        for subtree in vocabulary.subtrees.values():
            # "open" is no operation, so nothing is assumed of its type or its value.
            local = {name: Expr("open", name) for name in [*callers, *subtree.params]}
            scope = Scope(report, vocabulary.leaves, keys=keys, local=local)
            TreeReader(vocabulary, scope).read(subtree.tree)
    children = {name for subtree in vocabulary.subtrees.values() for name in subtree.children}
    if errors := [error for error in report.found("error") if not _is_callers(error, children)]:
        raise LoadError(errors)
    return vocabulary


def _is_callers(error: Diagnostic, children: Collection[str]) -> bool:
    """Whether an error is only about a name that the calling agent may define."""
    if error.missing is None or not error.missing.name.isidentifier():
        return False
    name, in_expression = error.missing
    return in_expression or name in children or not (name in OTHER_WORDS or closest(name, RESERVED))
