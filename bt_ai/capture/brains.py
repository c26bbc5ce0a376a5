"""Scenes and frames of lone brains."""

from __future__ import annotations

from bt_ai import __version__
from bt_ai.events import Event
from bt_ai.frames.agent_records import frozen_trace
from bt_ai.frames.frame import AgentRecord, ArchetypeInfo, Frame, SceneInfo, columns_for
from bt_ai.frames.stored_values import frozen
from bt_ai.language.agent.spec import AgentSpec
from bt_ai.runtime.brain import Brain, instance_of

LONE_ID = 1


def archetype_of(spec: AgentSpec) -> ArchetypeInfo:
    return ArchetypeInfo(spec.name, spec.kind, spec.look, spec.nodes, dict(spec.params), spec.doc)


def record_of(brain: Brain) -> AgentRecord:
    blackboard = {str(key): frozen(value) for key, value in brain.blackboard.items()}
    return AgentRecord(frozen_trace(instance_of(brain).trace), blackboard)


class BrainCamera:
    """Takes frames of one brain, which is the agent with LONE_ID."""

    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._scene: SceneInfo | None = None

    def frame(self) -> Frame:
        brain, instance = self._brain, instance_of(self._brain)
        spec, events = instance.program.spec, []
        if self._scene is None or self._scene.archetypes[0].nodes is not spec.nodes:
            about = {"bt-ai": __version__, "engine": "py_trees", "seed": str(instance.clock.seed)}
            self._scene = SceneInfo(
                spec.name,
                (archetype_of(spec),),
                has_world=False,
                sources=dict(spec.sources),
                about=about,
            )
        for event in reversed(brain.events):
            if event.tick != brain.ticks:
                break
            data = {key: frozen(value) for key, value in event.data.items()}
            events.append(Event(event.tick, event.name, LONE_ID, data))
        return Frame(
            self._scene,
            brain.ticks,
            brain.time,
            columns_for([LONE_ID], branch=instance.branch),
            {LONE_ID: record_of(brain)},
            {spec.name: {name: frozen(value) for name, value in brain.params.items()}},
            {key: frozen(value) for key, value in brain.shared.items()},
            events[::-1],
        )
