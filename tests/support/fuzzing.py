"""Fuzz targets. Each takes bytes, and may raise nothing but bt-ai's own errors.

In tests/fuzz, test_quick.py gives them seeded mutations, and guided.py gives them to Atheris.
"""

import contextlib
import functools
import json
import math
import random
import tempfile
from pathlib import Path

import numpy as np

import bt_ai
from bt_ai.authoring.editing import fragments, node_edits, tree_edits
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.capture import simulations
from bt_ai.capture.buffer import FrameBuffer
from bt_ai.frames import codec, explain, packing
from bt_ai.language import catalogue
from bt_ai.language.agent.vocabulary import LoadOptions
from bt_ai.language.scenario.reader import load_scenario_text
from bt_ai.link import messages
from bt_ai.render import strokes
from bt_ai.runtime.brain import spec_of
from bt_ai.session import commands, wire
from bt_ai.session.opening import open_session
from bt_ai.simulation.run import Run
from bt_ai.simulation.simulation import run_of
from support import random_trees, tiled

ODD_VALUES = [
    None,
    True,
    0,
    1,
    -1,
    2,
    7,
    10**6,
    2**63,
    10**400,
    0.5,
    1e308,
    math.nan,
    math.inf,
    "",
    "x",
    "nan",
    [],
    [[]],
    [0],
    [1, 2],
    [None],
    ["x"],
    {},
    {"x": 1},
    {"$entity": 1, "kind": "a"},
    {"$tuple": 1},
    {"$float": "inf"},
    {"all": []},
    {"$array": [[1], 2]},
    np.zeros(0),
    np.ones((2, 2)),
    np.arange(3),
]
SHEEP = """agent: sheep
uses: [steering]
params: {calm: 1}
blackboard: {fed: 0, friend: none, spot: [1, 2]}
tree:
  sequence:
    - set: {fed: fed + 1, friend: nearest(sheep)}
    - random: [{emit: bleat}, {cooldown: 1s, do: succeed}]
    - {slot: gate, max: 1, do: {for: calm, do: {parallel: [{seek: friend}, {wait: 3 ticks}]}}}
"""
MEADOW = """scenario: meadow
rate: 10
world: {size: [300, 200], edges: bounce}
walls: [[0, 0, 50, 50]]
obstacles: [{at: [90, 90], radius: 9}]
shared: {alarm: false}
spawn:
  - {agent: sheep.yaml, count: 3, think_every: 2, sleep: {beyond: 500, from: post}}
  - {kind: post, at: [[1, 2], [3, 4]], spread: 4, body: {radius: 1..2}, look: {shape: dash}}
end: {after: 60s, when: count(sheep) == 0}
"""
MAPPED = """scenario: pen
map:
  tile: 20
  plan: |
    #####
    #S.E#
  legend: {S: {agent: sheep.yaml, blackboard: {spot: places.gate}}, E: {place: gate, kind: bale}}
paths: {walk: [places.gate, [50, 30]]}
spawn: [{agent: sheep.yaml, params: {calm: 2}, at: paths.walk, spread: 5}]
"""
ALONE = """agent: a
blackboard: {n: 0}
tree: {parallel: [{repeat: 9, do: {set: {n: n + 1}}}, {resume: true, sequence: [{wait: 1s}]}]}
"""
EVENTFUL = """agent: a
blackboard: {n: 0, seen: [1, 2], clue: none}
shared: {gold: 0}
exit_first: true
handlers: [{on: ping, set: {clue: message.value}}]
remember: {most: "best(seen, where=it > n, highest=it)"}
subtrees:
  twice: {children: [body], blackboard: {k: 0}, tree: {repeat: n + 2, do: body}}
tree:
  states:
    - name: calm
      on_enter: {send: {message: ping, to: self, value: n, after: 1 ticks}}
      next: [{to: busy, on: ping}]
      twice: {body: {add: {shared.gold: 1}}}
    - name: busy
      on_exit: {set: {seen: "append(seen, n)"}}
      next: [{to: calm, result: any}, {to: calm, after: 1s}]
      selector:
        - {on: ping, keep: 2s, restart: true, cooldown: 1s, from: end, do: fail}
        - {disabled: true, idle: }
        - {for_each: seen, as: each, do: {unless: n > 3, commit: {set: {n: each}}}}
  any: [{to: calm, if: self.hp < 0}]
"""
STYLED = """agent: a   # note
doc: |
  Two lines,
  as written.
params: &shared {near: 1, far: [2, 3]}
tree:
    selector:
    # note
    - name: "first"  # note
      while: >-
        near < 2
        and far
      sequence: [wait: 1, {idle: },  # note
        succeed]

    # note
    -   timeout: 1s
        do:  # note
          seek: {target: [1, 2], speed: 1}
    - &rest idle # note
    - *rest
"""


@functools.cache
def _folder():
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "sheep.yaml").write_text(SHEEP, encoding="utf-8")
    Path(folder.name, "meadow.yaml").write_text(MEADOW, encoding="utf-8")
    return folder


def scratch(name):
    return Path(_folder().name, name)


def edited(document, data):
    """A copy in which each three bytes have replaced, removed or repeated one part."""

    def copied(value):
        if isinstance(value, dict):
            return {key: copied(item) for key, item in value.items()}
        return [copied(item) for item in value] if isinstance(value, list) else value

    def places(value):
        keys = value if isinstance(value, dict) else range(len(value))
        for key in list(keys):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from places(value[key])

    document = copied(document)
    for start in range(0, min(len(data) - 2, 12), 3):
        found = list(places(document)) or [({0: 0}, 0)]
        holder, key = found[int.from_bytes(data[start : start + 2]) % len(found)]
        choice = data[start + 2] % (len(ODD_VALUES) + 12)
        if isinstance(holder[key], np.ndarray) and holder[key].size and choice % 2:
            holder[key] = holder[key].copy()
            holder[key].flat[data[start] % holder[key].size] = np.array(choice - 9).astype(
                holder[key].dtype
            )
        elif choice < len(ODD_VALUES):
            holder[key] = copied(ODD_VALUES[choice])
        elif choice % 3:
            other, other_key = found[data[start] * choice % len(found)]
            holder[key] = copied(other[other_key])
        else:
            del holder[key]
    return document


def _exercise(tree):
    brain = tree.brain({"hp": 3})
    for _ in range(3):
        with contextlib.suppress(bt_ai.TickError):
            brain.tick(0.1)
    for node in spec_of(tree).nodes[:20]:
        brain.why(node.name)
    brain.restore(json.loads(json.dumps(brain.snapshot())))


def _play(run):
    for _ in range(3):
        with contextlib.suppress(bt_ai.TickError):
            run.step()


def loader(data):
    scratch("input.yaml").write_bytes(data)
    if b"scenario" not in data[:20]:
        _exercise(bt_ai.load(scratch("input.yaml"), allow_python=False))
        return
    text = data.decode(errors="replace")
    spec = load_scenario_text(text, str(scratch("s.yaml")), LoadOptions(allow_python=False))
    if sum(spawn.count for spawn in spec.spawns) < 100:
        _play(Run(spec, 0, "crowd"))


def levels(data):
    scratch("input.level").write_bytes(data)
    bt_ai.Level.load(scratch("input.level")).is_solid((5, 5))
    legend = "{G: {agent: sheep.yaml}, o: obstacle}"
    text = f"scenario: s\nmap: {{file: input.level, legend: {legend}}}\nspawn: [{{kind: coin}}]"
    _play(Run(load_scenario_text(text, str(scratch("s.yaml")), LoadOptions()), 0, "crowd"))


def _level_seeds():
    given = '<property name="calm" type="int" value="2"/>'
    given += '<property name="spot" type="object" value="3"/>'
    things = tiled.objects(
        "walls",
        f'<object type="G" x="15" y="15" rotation="9"><properties>{given}</properties></object>',
        '<object id="3" name="a" x="1" y="1"><polyline points="0,0 3,4"/></object>',
        '<object gid="1" x="30" y="9" width="4" height="4"/>',
        '<object width="2" height="3"><capsule/></object>',
    )
    cells = tiled.packed(tiled.ROOM, "zlib")
    chunk = f'<data encoding="base64" compression="zlib"><chunk x="-4" y="0">{cells}</chunk></data>'
    mark = {"class": "G", "x": 15, "y": 15, "properties": [{"name": "fed", "value": [1]}]}
    texts = [
        "####\n#G.o\n#.",
        "type octile\nheight 2\nwidth 3\nmap\n.@T\nGS.\n",
        tiled.tmx('<group offsetx="1">', tiled.layer("walls"), things, "</group>"),
        tiled.tmx(f'<layer name="walls">{chunk}</layer>', things, infinite=1),
        tiled.tmj(
            {"type": "tilelayer", "name": "walls", "data": tiled.ROOM},
            {"type": "objectgroup", "objects": [mark, {"polygon": [{"x": 0, "y": 1}]}]},
        ),
    ]
    return [text.encode() for text in texts]


def splices(data):
    """Edits any YAML as the editor does. Edits that only add or move must keep every comment."""
    draw = random.Random(data)
    document = YamlText(data.decode(errors="replace").replace("\r", ""))
    routes = [route for route, _ in document.root.walk() if route]
    for route in draw.sample(routes, min(len(routes), 3)):
        other, typed = draw.choice(routes), draw.choice(document.text.split("\n")).strip()
        with contextlib.suppress(EditRefused):
            document.written(route)
            _splice(draw, document, route, other, typed)
    nodes = list(WrittenNode(document, ("tree",)).walk()) if document.get(("tree",)) else []
    for node in draw.sample(nodes, min(len(nodes), 2)):
        with contextlib.suppress(EditRefused):
            _edit_node(draw, node, draw.choice(nodes))


def _splice(draw, document, route, other, typed):
    holder = document.at(route[:-1])
    place, verb = draw.randrange(len(holder.entries)), draw.randrange(4)
    if verb == 0:
        document.remove(route)
    elif verb == 1:
        document.replace(route, draw.choice([document.take(other), fragments.from_typed(typed)]))
    elif holder.form == "map":
        new = document.take(other)
        document.rename(route, typed) if verb == 2 else document.put((*route[:-1], "k"), new, place)
    elif verb == 2:
        _assert_keeps_notes(document, document.move(route, place))
    else:
        _assert_keeps_notes(document, document.insert(route[:-1], place, document.take(other)))


def _edit_node(draw, node, other):
    where, guard = draw.choice(["before", "after"]), fragments.from_text("hp < min(1, 2)")
    keeping = [
        lambda: tree_edits.wrap(node, draw.choice(["sequence", "timeout"])),
        lambda: tree_edits.duplicate(node),
        lambda: tree_edits.move(node, other, where),
        lambda: tree_edits.add(node, where, fragments.from_yaml("name: new\nwait: 1")),
    ]
    losing = [
        lambda: tree_edits.delete(node),
        lambda: tree_edits.unwrap(node),
        lambda: tree_edits.change_type(node, draw.choice(["selector", "invert", "repeat"])),
        lambda: node_edits.set_option(node, "while", draw.choice([guard, None])),
        lambda: node_edits.set_argument(node, "speed", "target", draw.choice([guard, None])),
    ]
    edit = draw.choice(keeping + losing)
    edited_node = edit()
    if edit in keeping:
        _assert_keeps_notes(node.document, edited_node.document)


def _assert_keeps_notes(before, after):
    assert after.text.count("# note") >= before.text.count("# note"), "a comment was lost"


def expressions(data):
    """Also holds the two engines to one result, or to failing together."""
    text = json.dumps(data.decode(errors="replace"), ensure_ascii=False)
    agent = (
        f"agent: dot\n{random_trees.HEAD}remember:\n  out: {text}\ntree: {{set: {{n: self.id}}}}"
    )
    scratch("dot.yaml").write_text(agent, encoding="utf-8")
    scenario = "scenario: s\nshared: {level: 1}\nspawn: [{agent: dot.yaml, count: 3}]"
    spec = load_scenario_text(scenario, str(scratch("s.yaml")), LoadOptions(allow_python=False))
    results = []
    for engine in ("py_trees", "crowd"):
        sim = bt_ai.Simulation(lambda: spec, 0, engine)
        _play(run_of(sim))
        results.append(sim.digest())
    assert results[0] == results[1], "the engines differ"


def durations(data):
    text = json.dumps(data.decode(errors="replace"), ensure_ascii=False)
    tree = f"{{parallel: [{{wait: {text}}}, {{cooldown: {text}, do: succeed}}]}}"
    _exercise(bt_ai.loads(f"agent: a\nparams: {{p: 2}}\nblackboard: {{k: 1}}\ntree: {tree}"))


@functools.cache
def _saved():
    brain = bt_ai.loads(ALONE).brain()
    sims = [bt_ai.Simulation.load(scratch("meadow.yaml"), engine=e) for e in ("py_trees", "crowd")]
    brain.tick()
    sims[0].step(5)
    return [(brain, brain.snapshot()), *((sim, sims[0].snapshot()) for sim in sims)]


def snapshots(data):
    target, saved = _saved()[len(data) % 3]
    target.restore(saved)
    target.restore(edited(saved, data), strict=len(data) % 2 == 0)
    if isinstance(target, bt_ai.Brain):
        target.why()
        target.tick()
    else:
        _play(run_of(target))
        for entity in target.entities("sheep"):
            entity.why(), entity.branch, entity.active


@functools.cache
def _recorded():
    sim = bt_ai.Simulation.load("ripoff", set={"rules.waves": ["tank"]})
    buffer, camera, frames = (
        FrameBuffer.of_run(run_of(sim)),
        simulations.RunCapture(run_of(sim)),
        [],
    )
    for _ in range(3):
        sim.step()
        frames.append(camera.frame())
    buffer.save(scratch("sample.btr"))
    parts = codec.encode_scene(frames[0].scene), codec.encode_frames(frames)
    return frames[0].scene, parts, [packing.unpack(part) for part in parts]


def _look_at(frame):
    for id in frame.columns["id"].tolist()[-4:]:
        explain.why_at(frame, id)
        list(strokes.overlay_strokes(frame.scene, frame, id))
    list(strokes.body_strokes(frame.scene, frame))


def recordings(data):
    scene, packed, plain = _recorded()
    if len(data) % 4 == 0:
        file = bytearray(scratch("sample.btr").read_bytes())
        for start in range(0, len(data), 4):
            file[int.from_bytes(data[start : start + 3]) % len(file)] = data[start + 3]
        scratch("input.btr").write_bytes(file)
        with contextlib.closing(open_session(str(scratch("input.btr")))) as session:
            session.send(commands.Seek(2))
            session.run_until_idle()
            _look_at(session.frame)
    elif len(data) % 4 == 1:
        scene = codec.decode_scene(packing.pack(edited(plain[0], data)))
        _look_at(codec.decode_frames(packed[1], scene)[0])
    else:
        for frame in codec.decode_frames(packing.pack(edited(plain[1], data)), scene):
            _look_at(frame)


@functools.cache
def _session():
    return open_session(str(scratch("meadow.yaml")), watch_files=False)


def _commands():
    stop = commands.Breakpoint("expression", "fed > 1", 1)
    samples = [
        commands.Step(2),
        commands.Seek(1),
        commands.Select(1),
        commands.Speed(2.0),
        commands.SetBreakpoint(stop),
        commands.SetValue(1, "fed", [1, (2, 3)]),
        commands.Remove(2),
        commands.SetParam("sheep", "calm", 2),
        commands.Move(1, (5.0, 6.0), 7.0),
        commands.Keys(1, 3),
        commands.Spawn("sheep", (1.0, 2.0)),
        commands.Force(1, "sequence/random", "failure"),
    ]
    return [wire.command_to_plain(command) for command in samples]


def link_messages(data):
    if data[:1] == b"{":
        command = wire.command_from_plain(messages.read(data.decode(errors="replace")))
    else:
        command = wire.command_from_plain(edited(_commands()[len(data) % 12], data))
    if isinstance(command, commands.Edit | commands.SetBreakpoint | commands.Select):
        session = _session()
        for each in (commands.Restart(), command, commands.Step(2)):
            session.send(each)
            session.run_until_idle()
        if isinstance(command, commands.SetBreakpoint):
            session.send(commands.SetBreakpoint(command.breakpoint, False))


def seeds(name):
    """Sound inputs from which to start."""
    chance = random.Random(0)
    if name == "loader":
        files = [catalogue.locate(file) for file in ("ripoff/tank.yaml", "boss/ogre.yaml")]
        texts = (SHEEP, MEADOW, ALONE, MAPPED, EVENTFUL)
        return [text.encode() for text in texts] + [file.read_bytes() for file in files]
    if name == "splices":
        return [text.encode() for text in (SHEEP, MEADOW, MAPPED, EVENTFUL, STYLED)]
    if name == "expressions":
        made = [
            make(chance) for make in (random_trees.number, random_trees.test) for _ in range(20)
        ]
        return [
            text.encode() for text in [*made, "spot + (n, x) / 2", "friend or spot", "[n, mode]"]
        ]
    if name == "levels":
        return _level_seeds()
    if name == "durations":
        return [b"2s", b"250ms", b"3 ticks", b"1s..2s", b"p * k", b"p..(k + 4) ticks", b"1e3"]
    written = [json.dumps({"is": "command", **command}).encode() for command in _commands()]
    return [chance.randbytes(size) for size in range(3, 15)] + written * (name == "link_messages")


TARGETS = {
    f.__name__: f
    for f in (loader, levels, splices, expressions, durations, snapshots, recordings, link_messages)
}


def attempt(name, data):
    """Tells whether the input was accepted."""
    try:
        with np.errstate(all="ignore"):
            TARGETS[name](data)
    except bt_ai.Error:
        return False
    return True
