"""Random edits of every bundled agent, and of copies in other styles, against a plain model."""

import codecs
import copy
import random
import re
from pathlib import Path

import pytest
import yaml

from bt_ai.authoring.editing import fragments, node_edits, tree_edits
from bt_ai.authoring.editing.edited_scene import EditedScene
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.project import Project
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language import catalogue
from bt_ai.language.agent.grammar import CORE_NODES

LISTS = ("selector", "sequence", "parallel")
AGENTS = [
    file
    for folder in catalogue.folders()
    for file in sorted(folder.glob("*/*.yaml"))
    if re.search(r"(?m)^tree:", file.read_text(encoding="utf-8"))
]


class Indenting(yaml.SafeDumper):
    def increase_indent(self, flow=False, indentless=False):
        return super().increase_indent(flow, False)


def dumped(text, **options):
    """Only the tree is written anew, since dumping would turn a param's 10 into text."""
    head, tree, rest = re.split(r"(?ms)(^tree:.*?(?=^\w|\Z))", text)
    data = yaml.load(tree, yaml.BaseLoader)
    tree = yaml.dump(data, sort_keys=False, allow_unicode=True, **options)
    tree = tree.strip()[1:-1] + "\n" if options.get("default_flow_style") else tree
    return head + re.sub(r"'([\w.]*)'(?!')", r"\1", tree) + rest


def commented(text):
    numbers = iter(range(10**6))
    return re.sub(r"(?m)^( *)- ", lambda m: f"{m[1]}# note {next(numbers)} é\n{m[0]}", text)


STYLES = {
    "as written": lambda text: text.encode(),
    "comments, CRLF": lambda text: commented(text).replace("\n", "\r\n").encode("cp1252"),
    "flush dashes": lambda text: commented(dumped(text, width=999)).rstrip().encode(),
    "wide, UTF-16": lambda text: (
        codecs.BOM_UTF16_BE + dumped(text, indent=4, width=50, Dumper=Indenting).encode("utf-16-be")
    ),
    "flow": lambda text: dumped(text, default_flow_style=True, width=9999).encode(),
    "folded flow": lambda text: dumped(text, default_flow_style=True, width=60).encode(),
}


def said(node):
    """A node as [word, value, options, children], whichever way it is written."""
    value = yaml.load(node.document.take(node.route).flow, yaml.BaseLoader)
    value = dict(value) if isinstance(value, dict) else {value: ""}
    own = value.pop(node.key)
    value.pop("do", None)
    is_holder = node.inside == node.value_route
    return [node.word, "" if is_holder else own, value, [said(child) for child in node.children]]


def listed(model, node, parent=None):
    yield model, node, parent
    for each in zip(model[3], node.children, strict=True):
        yield from listed(*each, model)


def take_out(parent, model):
    place = next(n for n, other in enumerate(parent[3]) if other is model)
    del parent[3][place]
    return place


def random_edit(draw, model, root):
    """Changes the model by hand, and returns the same edit of the text, with what it touched."""
    nodes = list(listed(model, root))
    movable = [each for each in nodes if each[2] and each[2][0] in LISTS]
    verb = draw.choice(["add", "duplicate", "delete", "move", "wrap", "unwrap", "type", "guard"])
    if not movable or verb == "wrap":
        mine, node, _ = draw.choice(movable or nodes[:1])
        word, value = draw.choice([("sequence", ""), ("force_success", ""), ("timeout", "1s")])
        mine[:] = [word, value, {}, [list(mine)]]
        return tree_edits.wrap(node, word), [node]
    mine, node, parent = draw.choice(movable)
    if verb == "add":
        place = take_out(parent, mine)
        parent[3][place:place] = [["wait", "max(1, 2)", {"name": "new"}, []], mine]
        return tree_edits.add(node, "before", fragments.from_yaml("name: new\nwait: max(1, 2)")), []
    if verb == "duplicate":
        place = take_out(parent, mine)
        parent[3][place:place] = [mine, copy.deepcopy(mine)]
        return tree_edits.duplicate(node), []
    if verb == "delete" and len(parent[3]) > 1:
        take_out(parent, mine)
        return tree_edits.delete(node), [node]
    others = [each for each in movable if each[1].route[: len(node.route)] != node.route]
    if verb == "move" and len(parent[3]) > 1 and others:
        (theirs, target, home), where = draw.choice(others), draw.choice(["before", "after"])
        take_out(parent, mine)
        place = take_out(home, theirs)
        home[3][place:place] = [mine, theirs] if where == "before" else [theirs, mine]
        return tree_edits.move(node, target, where), [node]
    if verb == "unwrap" and mine[0] in (*LISTS, "force_success", "timeout") and not mine[2]:
        place = take_out(parent, mine)
        parent[3][place:place] = mine[3]
        return tree_edits.unwrap(node), [node]
    if verb == "type" and mine[0] in CORE_NODES and len(mine[3]) == 1 and not mine[2]:
        word = draw.choice([word for word in ("selector", "invert", "repeat") if word != mine[0]])
        if mine[0] in (*LISTS, "invert", "force_success", "timeout"):
            mine[:2] = word, "3" * (word == "repeat")
            return tree_edits.change_type(node, word), [node]
    mine[2]["while"] = "tick < min(9, 99)"
    return node_edits.set_option(node, "while", fragments.from_text(mine[2]["while"])), [node]


def lines_outside(document, touched):
    """In block style, all but the touched node's lines and the comments above it."""
    lines = document.text.split("\n")
    for node in touched:
        first = node.syntax.place[0] - 1
        while lines[first - 1].lstrip().startswith("#"):
            first -= 1
        del lines[first : document.text.count("\n", 0, node.syntax.end) + 1]
    return lines


def is_subsequence(lines, of):
    rest = iter(of)
    return all(line in rest for line in lines)


def notes_over_items(document):
    items = (route for route, _ in document.root.walk() if route and isinstance(route[-1], int))
    nodes = (node.route for node in WrittenNode(document, ("tree",)).walk())
    above = (note for route in {*items, *nodes} for note in document.take(route).above)
    return sum(note.startswith("# note") for note in above)


SOME_STYLES = [
    pytest.param(style, marks=[pytest.mark.soak] * (place % 2))
    for place, style in enumerate(STYLES)
]


@pytest.mark.parametrize("style", SOME_STYLES)
def test_each_edit_gives_the_intended_tree_and_leaves_the_other_lines(style):
    for file in AGENTS:
        data = STYLES[style](file.read_text(encoding="utf-8"))
        text = data.decode("utf-16" if "16" in style else "cp1252" if "CRLF" in style else "utf-8")
        root = WrittenNode(YamlText(text.replace("\r\n", "\n")), ("tree",))
        draw, model = random.Random(f"{file.name} {style}"), said(root)
        for _ in range(4):
            before = root.document
            result, touched = random_edit(draw, model, root)
            root, after = WrittenNode(result.document, ("tree",)), result.document.text
            assert said(root) == model, after
            assert before.text[: before.text.index("\ntree:")] in after
            if not any(value.is_flow and way[-1] in LISTS for way, value in before.root.walk()):
                assert is_subsequence(lines_outside(before, touched), after.split("\n")), after
                assert notes_over_items(root.document) == after.count("# note"), (
                    "each is over a node"
                )


@pytest.mark.parametrize("style", STYLES)
def test_each_edit_loads_and_undoing_them_all_gives_back_the_bytes(style, tmp_path):
    for file in AGENTS[list(STYLES).index(style) :: len(STYLES)]:
        for other in file.parent.glob("*.*"):
            (tmp_path / other.name).write_bytes(other.read_bytes())
        own, data = tmp_path / file.name, STYLES[style](file.read_text(encoding="utf-8"))
        own.write_bytes(data)
        project = Project(EditedScene(str(own), is_agent=True))
        draw, changes = random.Random(file.name), []
        for _ in range(3):
            root = WrittenNode(project.document(str(own)), ("tree",))
            result, _ = random_edit(draw, said(root), root)
            changes.append(project.apply({str(own): result.document.text}))
            assert project.faults == ()
            agent = next(each for each in project.load().agents() if each.at.file == str(own))
            written = [node.at for node in WrittenNode(result.document, ("tree",)).walk()]
            assert set(written) <= {node.at for node in agent.nodes}
        assert Path(own).read_bytes() != data
        for change in reversed(changes):
            project.revert(change)
        assert own.read_bytes() == data


def test_a_comment_beside_a_do_goes_with_the_node_that_is_moved_out_of_it():
    text = "tree:\n  selector:\n    - for: 1s\n      do:  # slowly\n        wait: 1\n    - idle\n"
    timer, idle = WrittenNode(YamlText(text), ("tree",)).children
    moved = tree_edits.move(timer.children[0], idle, "after")
    assert moved.document.text.endswith("    - idle\n    # slowly\n    - wait: 1\n")
