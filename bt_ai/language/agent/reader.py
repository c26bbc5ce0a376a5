"""Reads an agent file, and those that it extends, into an AgentSpec."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bt_ai import limits
from bt_ai.declarations.looks import Look
from bt_ai.language import catalogue
from bt_ai.language.agent.bodies import read_body, read_look
from bt_ai.language.agent.changes import Change, read_changes
from bt_ai.language.agent.grammar import AGENT_KEYS
from bt_ai.language.agent.spec import AgentSpec, NodeSpec
from bt_ai.language.agent.tree_reader import TreeReader
from bt_ai.language.agent.vocabulary import LoadOptions, Vocabulary
from bt_ai.language.diagnostics import Fault, Position, Report, suggest
from bt_ai.language.expressions.expr import Expr
from bt_ai.language.expressions.reader import ExpressionReader
from bt_ai.language.expressions.scope import Scope, declared_name
from bt_ai.language.gc_pause import collector_paused
from bt_ai.language.landmarks import Landmarks, reference_in
from bt_ai.language.yaml.literals import as_flag, as_name, literal
from bt_ai.language.yaml.misindented import report_misindented
from bt_ai.language.yaml.reader import read_file, read_text
from bt_ai.language.yaml.values import (
    Scalar,
    Value,
    YamlMap,
    as_items,
    as_pairs,
    as_text,
    fields,
    is_empty,
)


@collector_paused()
def load_agent(path: str | Path, options: LoadOptions) -> AgentSpec:
    report, file = Report(), catalogue.locate(path)
    return _finished(read_file(file, report), file, options, report)


@collector_paused()
def load_agent_text(text: str, name: str, options: LoadOptions) -> AgentSpec:
    """Files that it names are found beside `name`."""
    report = Report()
    return _finished(read_text(text, name, report), Path(name), options, report)


def _finished(document: Value, path: Path, options: LoadOptions, report: Report) -> AgentSpec:
    spec = AgentReader(document, path, options, report).spec()
    report.raise_errors()
    return dataclasses.replace(spec, warnings=report.found("warning"))


@dataclass(frozen=True)
class _File:
    """One file of a chain of `extends`."""

    path: Path
    name: str
    at: Position
    sections: dict[str, Value]


class AgentReader:
    """Reads one agent file, with those that it extends, into an AgentSpec.

    Its spec is sound only if the report then has no errors.
    """

    def __init__(
        self,
        document: Value,
        path: Path,
        options: LoadOptions,
        report: Report,
        landmarks: Landmarks | None = None,
    ) -> None:
        """`landmarks` are those of its scenario, if it is read for one."""
        self._report, self._landmarks = report, landmarks
        self._files = self._with_bases(document, path)
        self._vocabulary = Vocabulary(report, options, self._files[-1].at)
        self._declared: dict[str, Position] = {}
        for file in self._files:
            self._vocabulary.use(file.sections.get("uses"), file.path.parent)
            with report.recovering():
                is_variant = file is not self._files[0]
                self._vocabulary.declare_subtrees(file.sections.get("subtrees"), replace=is_variant)
        self.shared = self._literals("shared")

    def spec(self, shared_keys: Collection[str] | None = None) -> AgentSpec:
        """`shared_keys` are all that the scenario and its agents declare, if there is one."""
        vocabulary, report, last = self._vocabulary, self._report, self._files[-1]
        params, blackboard = self._literals("params"), self._literals("blackboard")
        remembered = self._section("remember")
        blackboard |= {name: None for name in remembered if name not in blackboard}
        self._check_names(params, blackboard)
        if shared_keys is None and self.shared:
            shared_keys = self.shared
        scope = Scope(
            report, vocabulary.leaves, self._for_typing(params), blackboard, shared_keys, {},
            where_else=vocabulary.where_else,
        )  # fmt: skip
        remember: list[tuple[str, Expr]] = []
        for name, value in remembered.items():
            with report.recovering():
                remember.append((name, ExpressionReader(scope, f"remember {name}").read(value)))
        body: dict[str, Any] = {}
        look, doc, allow, kind, exit_first = Look(), "", [], self._files[0].name, False
        for file in self._files:
            body |= read_body(file.sections.get("body"), vocabulary.packs, report)
            look = read_look(file.sections.get("look"), look, vocabulary.packs, report)
            with report.recovering():
                allow += [as_text(item, "'allow'") for item in as_items(file.sections.get("allow"))]
                doc = as_text(file.sections["doc"], "'doc'") if "doc" in file.sections else doc
                kind = as_name(file.sections["kind"], "'kind'") if "kind" in file.sections else kind
                if "exit_first" in file.sections:
                    exit_first = as_flag(file.sections["exit_first"], "'exit_first'")
        reader = TreeReader(vocabulary, scope)
        return AgentSpec(
            name=last.name,
            kind=kind,
            at=last.at,
            doc=doc,
            nodes=self._tree(reader),
            locals=reader.locals,
            exit_first=exit_first,
            params=params,
            blackboard=blackboard,
            shared=self.shared,
            remember=tuple(remember),
            body=body,
            look=look,
            declared=self._declared,
            allow=tuple(allow),
            leaves=vocabulary.leaves,
            packs=tuple(vocabulary.packs),
            sources=report.sources,
            python_files=tuple(vocabulary.python_files),
        )

    def _with_bases(self, document: Value, path: Path) -> list[_File]:
        """The file and all that it extends, the first base first."""
        files = [self._file(document, path)]
        while (written := files[0].sections.get("extends")) is not None:
            try:
                base = catalogue.locate(as_text(written, "'extends'"), files[0].path.parent)
            except Fault as fault:
                raise self._report.abort(fault.at, fault.message, fault.fix) from None
            document = read_file(base, self._report, written.at)
            is_cycle = any(base.resolve() == file.path.resolve() for file in files)
            if len(files) > limits.INCLUDED_FILES:
                message = f"more than {limits.INCLUDED_FILES} files extend one another"
                raise self._report.abort(written.at, message, "Extend a file nearer the first.")
            if is_cycle:
                message = f"{base.name} extends itself"
                raise self._report.abort(written.at, message, "Extend a file that has the tree.")
            files.insert(0, self._file(document, base))
        return files

    def _file(self, document: Value, path: Path) -> _File:
        keys = [key.text.lower() for key, _ in document] if isinstance(document, YamlMap) else []
        if not keys or "scenario" in keys:
            message = "this is a scenario, not an agent" if keys else "this is not an agent file"
            fix = "An agent file starts with 'agent: NAME' and has a 'tree:'."
            raise self._report.abort(document.at, message, fix)
        found = fields(document, "an agent file", AGENT_KEYS, self._report)
        report_misindented(document, AGENT_KEYS, self._report)
        name, at = path.stem, found.get("agent", document).at
        with self._report.recovering():
            if "agent" not in found:
                raise Fault(document.at, "the agent has no name", "Add 'agent: NAME' at the top.")
            name = as_name(found["agent"], "'agent'")
        sections = {key: value for key, value in found.items() if not is_empty(value)}
        return _File(path, name, at, sections)

    def _section(self, section: str) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for file in self._files:
            pairs: tuple[tuple[Scalar, Value], ...] = ()
            with self._report.recovering():
                pairs = as_pairs(file.sections.get(section), f"'{section}'")
            only_tunes = file is not self._files[0] and not (
                file.sections.keys() & {"tree", "subtrees", "remember", "changes", "handlers"}
            )
            for key, value in pairs:
                with self._report.recovering():
                    name = declared_name(key, after_dot=section == "shared")
                    if section == "params" and only_tunes and name not in found:
                        message = f"'{self._files[0].name}' has no param '{name}'"
                        raise Fault(key.at, message, suggest(name, found))
                    found[name] = value
                    self._declared[f"{section}.{name}"] = value.at
        return found

    def _literals(self, section: str) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, value in self._section(section).items():
            values[name] = None
            with self._report.recovering():
                values[name] = literal(self._landmarks.resolve(value) if self._landmarks else value)
        return values

    def _for_typing(self, params: dict[str, Any]) -> dict[str, Any]:
        """With no scenario at hand, a param such as `paths.hall` may be of any type."""
        written = self._section("params") if self._landmarks is None else {}
        return params | {name: object() for name, value in written.items() if reference_in(value)}

    def _check_names(self, params: Collection[str], keys: Collection[str]) -> None:
        for name in [*params, *keys]:
            places = (f"{section}.{name}" for section in ("blackboard", "remember", "params"))
            at = next(self._declared[place] for place in places if place in self._declared)
            leaf = self._vocabulary.leaves.get(name)
            if name in params and name in keys:
                both = "a param and a blackboard key"
            elif self._vocabulary.gives_way(name):
                continue
            elif leaf and leaf.in_expressions and not leaf.needs_arguments:
                both = f"a sense and a {'param' if name in params else 'blackboard key'}"
            else:
                continue
            self._report.error(at, f"'{name}' is defined twice: as {both}", "Rename one of them.")

    def _tree(self, reader: TreeReader) -> tuple[NodeSpec, ...]:
        roots = [file.sections["tree"] for file in self._files if "tree" in file.sections]
        if not roots:
            fix = "Add 'tree:' with its root node indented below it."
            self._report.error(self._files[-1].at, "the agent has no tree", fix)
            return ()
        changes: list[Change] = []
        for file in self._files:
            if "tree" in file.sections:
                changes = []  # those of its bases were for another tree
            changes += read_changes(file.sections.get("changes"), self._report)
        handlers = [item for f in self._files for item in as_items(f.sections.get("handlers"))]
        nodes = reader.read(roots[-1], handlers, changes)
        own_files = {file.at.file for file in self._files}
        for name, subtree in self._vocabulary.subtrees.items():
            if name not in reader.called and subtree.at.file in own_files:
                self._report.warn(
                    subtree.at, f"the subtree '{name}' is never called, so it is not checked",
                    "Call it, or remove it.", "unused", name,
                )  # fmt: skip
        return nodes
