"""All the warnings of a loaded agent or scenario, less those that `allow` silences."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from bt_ai.authoring.file_kinds import keys_set_at_spawn, messages_heard_in
from bt_ai.authoring.lint import usage
from bt_ai.authoring.lint.clashes import clash_findings
from bt_ai.authoring.lint.endings import ending_findings
from bt_ai.authoring.lint.exits import exit_findings
from bt_ai.authoring.lint.findings import CODES, HUNT_CODES, NAMED_CODES, Finding
from bt_ai.authoring.lint.flow import flow_findings, state_findings
from bt_ai.authoring.lint.messages import unheard_findings
from bt_ai.authoring.lint.outcomes import Outcomes
from bt_ai.authoring.lint.python_hints import PythonNames
from bt_ai.authoring.lint.races import race_findings
from bt_ai.authoring.lint.slips import slip_findings
from bt_ai.authoring.mentions import Mentions, metrics_in
from bt_ai.errors import UsageError
from bt_ai.language.agent.spawn_items import items_of
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.language.diagnostics import Diagnostic, Position, Report, suggest
from bt_ai.language.scenario.spec import ScenarioSpec


def lint(spec: AgentSpec | ScenarioSpec, offered: Iterable[object] = ()) -> tuple[Diagnostic, ...]:
    """All the warnings that are not silenced. `offered` is the `leaves=` it was loaded with."""
    if isinstance(spec, ScenarioSpec):
        found = list(_of_scenario(spec, offered))
    else:
        python = PythonNames(spec.leaves.values(), spec.packs, offered)
        beside = cache(lambda: keys_set_at_spawn(Path(spec.at.file).parent))
        races = race_findings(spec) if spec.packs else ()
        heard = cache(lambda: messages_heard_in(Path(spec.at.file).parent))
        unheard = unheard_findings(spec, [spec], heard)
        found = _kept([*_of_agent(spec, python, beside), *races, *unheard], spec)
    return _located([*found, *_from_loader(spec)], spec.sources)


def loader_warnings(spec: AgentSpec | ScenarioSpec) -> tuple[Diagnostic, ...]:
    """The loader's own warnings that are not silenced, but for what a level ignores."""
    return _located((each for each in _from_loader(spec) if each.code != "ignored"), spec.sources)


def _of_agent(
    spec: AgentSpec,
    python: PythonNames,
    set_at_spawn: Callable[[], Collection[str]],
    others: Iterable[AgentSpec] = (),
) -> Iterator[Finding]:
    outcomes = Outcomes(spec)
    yield from flow_findings(outcomes)
    yield from ending_findings(outcomes)
    yield from clash_findings(outcomes)
    yield from exit_findings(outcomes)
    yield from state_findings(spec)
    yield from slip_findings(spec)
    yield from usage.own_findings(spec, python, set_at_spawn, others)
    yield from _unknown_codes(spec.allow, Position(spec.at.file), spec.sources)
    for node in spec.nodes:
        yield from _unknown_codes(node.allow, node.at, spec.sources)


def _of_scenario(spec: ScenarioSpec, offered: Iterable[object]) -> Iterator[Finding]:
    agents = spec.agents()
    leaves = [leaf for agent in agents for leaf in agent.leaves.values()]
    python = PythonNames(leaves, spec.packs, offered)
    here = {key for spawn in spec.spawns for key in spawn.blackboard}
    here |= {key for agent in agents for item in items_of(agent) for key in item.keys}
    set_at_spawn = cache(lambda: here | keys_set_at_spawn(Path(spec.at.file).parent))
    for agent in agents:
        found = [*_of_agent(agent, python, set_at_spawn, agents), *race_findings(agent)]
        found += unheard_findings(agent, agents, tuple)
        found += usage.shared_findings(agent, agents, python)
        yield from _kept(found, agent, spec.allow)
    # An agent's own shared keys may be for another scenario, so only this one's are judged.
    declared = [(name, at) for name, at in spec.declared.items() if at.file == spec.at.file]
    found = [*usage.unused_shared(declared, agents, spec.end_when, python)]
    found += _absent_metrics(spec, offered)
    found += _unknown_codes(spec.allow, Position(spec.at.file), spec.sources)
    yield from (finding for finding in found if not _silences(spec.allow, finding))


def _absent_metrics(spec: ScenarioSpec, offered: Iterable[object]) -> Iterator[Finding]:
    mentions = Mentions(spec, filter(callable, offered))
    for name in metrics_in(spec.end_when) if spec.end_when else ():
        try:
            if name.value.removeprefix("shared.") not in spec.shared or "." not in name.value:
                mentions.require_event(name.value, "metric")
        except UsageError as error:
            yield Finding("absent-metric", name.at, error.message, error.fix)


def _from_loader(spec: AgentSpec | ScenarioSpec) -> Iterator[Finding]:
    agents = spec.agents() if isinstance(spec, ScenarioSpec) else [spec]
    for warning in spec.warnings:
        finding = Finding(warning.code, warning.at, warning.message, warning.fix, (), warning.name)
        is_silenced = _silences(spec.allow, finding)
        for agent in agents:
            nodes = tuple(
                node.index
                for node in agent.nodes
                if any(part.at == warning.at for expr in node.expressions() for part in expr.walk())
            )
            if nodes or warning.at.file in (agent.at.file, agent.nodes[0].at.file):
                is_silenced |= not _kept([finding._replace(nodes=nodes)], agent)
        if not is_silenced:
            yield finding


def _kept(found: Iterable[Finding], agent: AgentSpec, also: Iterable[str] = ()) -> list[Finding]:
    kept = []
    for finding in found:
        allowed = [*agent.allow, *also]
        for index in finding.nodes:
            while index >= 0:
                allowed += agent.nodes[index].allow
                index = agent.nodes[index].parent
        if not _silences(allowed, finding):
            kept.append(finding)
    return kept


def _silences(allowed: Iterable[str], finding: Finding) -> bool:
    wanted = ([finding.code], [finding.code, finding.name])
    return any(entry.replace(" shared.", " ").split() in wanted for entry in allowed)


def _unknown_codes(
    allowed: Iterable[str], start: Position, sources: Mapping[str, str]
) -> Iterator[Finding]:
    for entry in allowed:
        code, *names = entry.split()
        if code not in CODES | HUNT_CODES:
            message, fix = f"there is no warning called '{code}'", suggest(code, CODES | HUNT_CODES)
        elif len(names) > (code in NAMED_CODES or code in HUNT_CODES):
            message = f"'{entry}' silences nothing"
            fix = f"Write [a, b] for several. Only {', '.join(NAMED_CODES)} take a name."
        else:
            continue
        yield Finding("unknown-code", _place_of(entry, start, sources), message, fix)


def _place_of(entry: str, start: Position, sources: Mapping[str, str]) -> Position:
    """Where a word stands in an `allow`: after `start`, or else in a file that this extends."""
    pattern = re.compile(rf"(?is)\ballow\W*:.*?(?<![\w-])({re.escape(entry)})(?![\w-])")
    for file, skipped in ((start.file, start.line - 1), *((file, 0) for file in sources)):
        text = sources[file].split("\n", skipped)[-1]
        if found := pattern.search(text):
            before = text[: found.start(1)]
            line = skipped + before.count("\n") + 1
            return Position(file, line, len(before) - before.rfind("\n"))
    return start


def _located(found: Iterable[Finding], sources: Mapping[str, str]) -> tuple[Diagnostic, ...]:
    report = Report()
    report.sources.update(sources)
    for finding in found:
        report.warn(finding.at, finding.message, finding.fix, finding.code)
    return report.found("warning")
