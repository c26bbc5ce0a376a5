import html
import re
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pydot
import pytest
import yaml

SVG = "{http://www.w3.org/2000/svg}"
ODD_NAMES = ['say "hi" \\N', "</text><b>&amp;", "a --> b; %% `c` #1 [x]", "守卫 é", "end"]


@pytest.fixture
def odd(project):
    children = [{"name": name, "doc": name, "idle": None} for name in ODD_NAMES]
    return project.write("odd.yaml", yaml.safe_dump({"agent": "a", "tree": {"random": children}}))


def test_text_gives_each_node_with_its_guards_and_the_options_that_are_not_defaults(project):
    project.write(
        "a.yaml",
        """
        agent: guard
        subtrees: {rest: {tree: {wait: 2s}}}
        tree:
          memory: true
          selector:
            - name: fight
              if: self.near
              until: one
              parallel: [idle, {slot: melee, max: 2, do: succeed}]
            - rest
        """,
    )
    assert project.run("show", "a.yaml").output.splitlines() == [
        "guard",
        "└─ selector (memory)",
        "   ├─ fight  [if self.near]  [parallel (until one)]",
        "   │  ├─ idle",
        "   │  └─ slot: melee (max 2)",
        "   │     └─ succeed",
        "   └─ rest",
        "      └─ wait: 2s",
    ]


def test_a_scenario_shows_each_tree_once(project):
    output = project.run("show", "ripoff").output
    assert re.findall(r"(?m)^\w+", output) == ["player", "tank"]


def test_names_stay_text_in_svg(project, odd):
    project.run("show", odd, "-o", "tree.svg")
    root = ElementTree.parse("tree.svg").getroot()
    assert [title.text for title in root.iter(f"{SVG}title")] == ODD_NAMES
    assert set(ODD_NAMES) < {text.text for text in root.iter(f"{SVG}text")}


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pydot")
def test_names_stay_text_in_dot(project, odd):
    (graph,) = pydot.graph_from_dot_data(project.run("show", odd, "--format", "dot").output)
    labels = [node.get_label()[1:-1] for node in graph.get_nodes() if node.get_label()]
    lines = [re.sub(r"\\(.)", lambda m: m[1].replace("l", "\n"), label) for label in labels]
    assert [html.unescape(line).split("\n")[0] for line in lines[2:]] == ODD_NAMES
    assert len(graph.get_edges()) == len(ODD_NAMES) + 1


def test_names_stay_text_in_mermaid(project, odd):
    output = project.run("show", odd, "--format", "mermaid").output
    labels = re.findall(r'(?m)^  \w+\["([^"<>`&%]*)<br>idle"\]:::leaf$', output)
    assert [re.sub(r"#(\d+);", lambda m: chr(int(m[1])), label) for label in labels] == ODD_NAMES


def test_no_two_boxes_of_an_svg_overlap_and_all_are_on_the_page(project):
    root = ElementTree.fromstring(project.run("show", "ripoff", "--format", "svg").output)
    page, *boxes = (
        [float(rect.get(name, 0)) for name in ("x", "y", "width", "height")]
        for rect in root.iter(f"{SVG}rect")
    )
    assert all(x + w < page[2] and y + h < page[3] for x, y, w, h in boxes)
    for (x, y, w, h), (x2, y2, w2, h2) in combinations(boxes, 2):
        assert x + w < x2 or x2 + w2 < x or y + h < y2 or y2 + h2 < y


def test_a_broken_agent_leaves_the_old_picture(project):
    project.write("a.yaml", "agent: a\ntree: idel")
    project.write("tree.svg", "old")
    assert (
        "a.yaml:2:7: error" in project.run("show", "a.yaml", "-o", "tree.svg", exit_code=1).output
    )
    assert Path("tree.svg").read_text(encoding="utf-8") == "old"
