"""Messages, inboxes, states, private keys, queries and drawings, live and in recordings."""

import shutil
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import bt_ai
from bt_ai.declarations.types import EntityRef
from bt_ai.frames.frame import Drawing, SentMessage
from bt_ai.recording.diff import first_difference
from bt_ai.runtime.why import last_transition
from bt_ai.session import focus, world_marks
from bt_ai.session.commands import Breakpoint, SaveRecording, Seek, SetBreakpoint, Step, Watch
from bt_ai.session.opening import open_session
from support.sessions import do
from support.watch_post import FILES, LOOKOUT, MATE

SAMPLE = Path(__file__).parents[1] / "recording" / "post-v2.btr"


@pytest.fixture(params=["py_trees", "crowd", "recorded", "the version 2 sample"])
def session(request, yard):
    for name, text in FILES.items():
        yard.write(name, text)
    engine = "crowd" if request.param == "crowd" else "py_trees"
    if request.param in ("py_trees", "crowd"):
        yield yard.open("post.yaml", 70, engine=engine)
        return
    if request.param == "recorded":
        do(yard.open("post.yaml", 70), SaveRecording("post.btr"))
    else:
        shutil.copy(SAMPLE, "post.btr")
    with closing(open_session("post.btr")) as opened:
        yield opened


def test_a_record_has_the_inbox_the_state_and_private_keys(session):
    record = do(session, Seek(15)).record_of(MATE)
    assert [(*each[:3], round(each.age * 60)) for each in record.inbox] == [
        ("gossip", [1, 2], EntityRef(LOOKOUT, "lookout"), 6)
    ]
    assert (record.blackboard, record.locals["steps of mood/angry"]) == ({"hp": 20}, 9)
    way = last_transition(session.frame.archetype_of(MATE).nodes[0], record.trace)
    assert (session.frame.branch_of(MATE), way.text) == ("angry", "on alarm")
    assert session.record_of(3).inbox == []


def test_messages_are_on_the_timeline_of_both_ends(session):
    frame = do(session, Seek(6)).frame
    assert frame.messages[-1] == SentMessage(6, "gossip", LOOKOUT, MATE, [1, 2], 3)
    words = {
        id: world_marks.message_words(frame, id, session.timeline(id, 0, 70).messages)
        for id in (LOOKOUT, 3)
    }
    assert words == {
        LOOKOUT: [(6, "alarm → 3 agents, gossip → sentry 2")],
        3: [(6, "alarm ← lookout 1")],
    }


def test_a_message_is_an_arrow_for_half_a_second(session):
    arrows = {tick: do(session, Seek(tick)).focus(3).arrows for tick in (5, 6, 36, 37)}
    assert [len(each) for each in arrows.values()] == [0, 4, 4, 0]
    assert arrows[6][0] == ("alarm", (80, 150), (320, 160), True)


def test_candidates_and_drawings_are_shown_round_their_agent(session):
    assert do(session, Seek(5)).focus(LOOKOUT).drawings in ([], ())
    around = do(session, Seek(8)).focus(LOOKOUT)
    assert [each.position for each in around.candidates if each.outcome == "best"] == [(300, 60)]
    assert around.drawings[0] == Drawing("cone", "orange", "", (80, 150, 0, 90, 60))
    assert ((80, 150), "scanning") in [each[:2] for each in world_marks.captions(around)]
    (cone,) = (s for s in focus.strokes(session.frame.scene, around) if s.colour == "#ffa500")
    assert cone.segments[..., 0].max() == pytest.approx(140)


def test_a_message_sent_between_steps_is_in_the_next_frame(yard):
    for name, text in FILES.items():
        yard.write(name, text)
    simulation = bt_ai.Simulation.load("post.yaml")
    with bt_ai.record(simulation, "a.btr"):
        simulation.entity(3).send("alarm", 1)
        simulation.step(2)
    with closing(open_session("a.btr")) as opened:
        assert opened.timeline(3, 0, 2).messages == [SentMessage(1, "alarm", 0, 3, 1, 0)]
    assert not simulation.entity(LOOKOUT).draw


def test_brains_are_recorded_with_their_messages_and_drawings(yard):
    @bt_ai.action
    def sketch(agent, brain):
        brain.draw.path([agent, (5, 6)], (255, 0, 0))
        brain.draw.circle("nowhere", 3)

    text = "agent: a\ntree: {selector: [{on: hi, if: message.value > 5, idle: }, sketch]}"
    tree = bt_ai.loads(text, leaves=[sketch])
    one, other = (tree.brain(SimpleNamespace(position=(x, 2))) for x in (1, 9))
    assert not one.draw
    with bt_ai.record([one, other], "a.btr"):
        other.send("hi", 4, sender=one.agent)
        for brain in (one, other, one, other):
            brain.tick(0.25)
        assert one.draw
    assert not one.draw
    with closing(open_session("a.btr")) as opened:
        record = do(opened, Seek(2)).record_of(2)
        assert opened.timeline(1, 0, 2).messages == [SentMessage(1, "hi", 1, 2, 4, 0)]
        assert [(each.name, each.value, each.age) for each in record.inbox] == [("hi", 4, 0.25)]
        path, complaint = record.drawings
        assert path == Drawing("path", "#ff0000", "", (9, 2, 5, 6))
        assert complaint.text.startswith("cannot draw: ValueError")


def test_a_watch_on_a_field_gives_its_value_or_says_that_it_is_unknown(session):
    do(session, Seek(session.status.last))
    known = session.value(Watch("(mate != none) + dt * 60", LOOKOUT))
    field = session.value(Watch("mate.hp", LOOKOUT))
    assert known == "2"
    assert field == (
        "unknown: the tree did not read mate.hp in this tick" if session.cannot("run") else "20"
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "what"),
    [
        ("lookout.yaml", "value: 7", "value: 8", (6, "messages")),
        ("sentry.yaml", "steps + 1", "steps + 2", (7, "private key steps")),
    ],
)
def test_diff_finds_a_message_or_a_private_key_that_differs(yard, file, old, new, what):
    for name, text in FILES.items():
        yard.write(name, text)
    one = yard.open("post.yaml", 10)
    yard.edit(file, old, new)
    found = first_difference(one._source.history, yard.open("post.yaml", 10)._source.history)
    assert (found.tick, found.what) == what


@pytest.mark.parametrize("engine", ["py_trees", "crowd"])
@pytest.mark.parametrize("count", [1, 120])
@pytest.mark.parametrize("body", ["idle: ", "sequence: [idle]"])
def test_a_node_is_not_entered_until_its_message_comes(yard, engine, count, body):
    branches = f"[{{name: come, on: bell, {body}}}, idle]"
    ring = "{sequence: [{wait: 4 ticks}, {send: {message: bell, to: self}}, idle]}"
    yard.write("dog.yaml", f"agent: dog\ntree: {{parallel: [{ring}, {{selector: {branches}}}]}}")
    yard.write("yard.yaml", f"scenario: yard\nspawn: {{agent: dog.yaml, count: {count}}}")
    session = do(yard.open(engine=engine), SetBreakpoint(Breakpoint("entry", "come")), Step(20))
    assert session.status.stop.message == "dog 1 entered come"
    assert session.why(1, session.status.stop.node).startswith("come is running")
