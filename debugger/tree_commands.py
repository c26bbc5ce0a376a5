"""What the keys, the menus and the mouse do to the chosen node. Needs no window."""

from __future__ import annotations

import textwrap

from bt_ai.authoring.editing import renaming, tree_edits
from bt_ai.authoring.editing.fragments import Fragment
from bt_ai.authoring.editing.nodes import WrittenNode
from bt_ai.authoring.editing.syntax import EditRefused
from bt_ai.authoring.editing.tree_edits import Where
from bt_ai.authoring.editing.yaml_text import YamlText
from bt_ai.language.agent.spec import NodeSpec

from .editor import Editor
from .panes.tree_layout import unfolded


def choose_next(editor: Editor, by: int) -> None:
    state = editor.state
    if shown := list(unfolded(state.nodes, state.folded)):
        place = shown.index(state.chosen) + by if state.chosen in shown else 0
        state.choose(shown[min(max(place, 0), len(shown) - 1)])


def target(editor: Editor, inside: bool) -> tuple[WrittenNode, Where]:
    """Where a new node goes: after the chosen one, or inside it if it is empty or the root."""
    state = editor.state
    node = editor.written(state.chosen or next(iter(state.nodes), None))
    is_alone = node.place is None and not node.added_by
    wants_one = node.inside and (not node.children or is_alone)
    return node, "inside" if inside or wants_one else "after"


def add(editor: Editor, word: str, inside: bool = False) -> None:
    _add(editor, f"added {word}", [tree_edits.new_node(word)], inside)


def _add(editor: Editor, words: str, new: list[Fragment], inside: bool) -> None:
    node, where = target(editor, inside)
    base = node.document
    for fragment in new:
        node, where = tree_edits.add(node, where, fragment), "after"
    editor.commit_node(words, base, node)
    ask_for_arguments(editor)


def ask_for_arguments(editor: Editor) -> None:
    """Sends the keyboard to the chosen node's fields, if it is a leaf that does not load yet."""
    node, faults = editor.state.chosen, editor.project.faults
    is_faulty = node and any(fault.at[:2] == node.at[:2] for fault in faults)
    if editor.is_on and is_faulty and not editor.written().inside:
        editor.page, editor.wants_field = "Node", True


def change_type(editor: Editor, word: str) -> None:
    editor.edit_node(f"changed {{}} to {word}", lambda node: tree_edits.change_type(node, word))
    ask_for_arguments(editor)


def copy(editor: Editor) -> str:
    """The chosen node as an item of a YAML list, which can also be pasted into a file."""
    listed = YamlText("nodes:").insert(("nodes",), 0, tree_edits.copy(editor.written()))
    return textwrap.dedent(listed.text.partition("\n")[2]) + "\n"


def paste(editor: Editor, text: str) -> None:
    """Adds the node, or the list of nodes, that this YAML holds."""
    text = textwrap.dedent(text.replace("\r\n", "\n")).strip("\n")
    if not text.strip():
        raise EditRefused("The clipboard is empty.")
    holder = YamlText("nodes:\n" + textwrap.indent(text, "  "), "the clipboard")
    _add(editor, "pasted", [holder.take(route) for route in holder.items(("nodes",))], False)


def delete(editor: Editor) -> None:
    editor.edit_node("deleted {}", tree_edits.delete)


def shift(editor: Editor, by: int) -> None:
    words = "moved {} " + ("up" if by < 0 else "down")
    chosen, nodes = editor.state.chosen, editor.state.nodes

    def edit(node: WrittenNode) -> WrittenNode:
        if not (node.added_by and chosen and chosen.parent >= 0):
            return tree_edits.shift(node, by)
        siblings = nodes[chosen.parent].below
        if not 0 <= (place := siblings.index(chosen.index) + by) < len(siblings):
            raise EditRefused(f"'{node.name}' is already the {'first' if by < 0 else 'last'}")
        return tree_edits.attach(node, "before" if by < 0 else "after", nodes[siblings[place]].name)

    editor.edit_node(words, edit)


def move_out(editor: Editor) -> None:
    def edit(node: WrittenNode) -> WrittenNode:
        if node.parent is None or node.parent.parent is None:
            raise EditRefused(f"'{node.name}' is as far out as it can be")
        return tree_edits.move(node, node.parent, "after")

    editor.edit_node("moved {} out", edit)


def move_in(editor: Editor) -> None:
    def edit(node: WrittenNode) -> WrittenNode:
        if not node.place or node.parent is None:
            raise EditRefused(f"no node is above '{node.name}' for it to go into")
        return tree_edits.move(node, node.parent.children[node.place - 1], "inside")

    editor.edit_node("moved {} in", edit)


def drop(editor: Editor, dragged: NodeSpec, onto: NodeSpec, where: Where) -> None:
    if dragged.index <= onto.index < dragged.end:
        raise EditRefused(f"'{dragged.name}' cannot go inside itself")
    node, target = editor.written(dragged), editor.written(onto)
    words = f"moved {node.name} {where} {target.name}"
    if node.added_by and where != "inside":  # it stays the variant's own
        editor.commit_node(words, node.document, tree_edits.attach(node, where, onto.name))
        return
    if node.document.file == target.document.file:
        moved = tree_edits.move(node, WrittenNode(node.document, target.route), where)
        editor.commit_node(words, node.document, moved)
        return
    added = tree_edits.add(target, where, tree_edits.copy(node))
    texts = editor.texts(node.document, tree_edits.delete(node).document)
    editor.commit(words, texts | editor.texts(target.document, added.document), choose=added.at)


def fill_slot(editor: Editor, slot: str, word: str) -> None:
    """Gives the chosen node a hook, or a node that its subtree takes."""
    node, new = editor.written(), tree_edits.new_node(word)
    passed = editor.agent_files().passed(node).get(slot)
    added = (
        tree_edits.pass_node(node, passed.route, new)
        if passed
        else tree_edits.add_hook(node, slot, new)
    )
    editor.commit_node(f"added {slot} to {node.name}", node.document, added)
    ask_for_arguments(editor)


def add_handler(editor: Editor, message: str, word: str) -> None:
    own = editor.agent_files().lineage[0]
    new = tree_edits.add_handler(own, message, tree_edits.new_node(word))
    editor.commit_node(f"added a handler of {message}", own, new)


def rename_name(editor: Editor, old: str, new: str) -> None:
    project, file = editor.project, editor.agent.at.file
    if new != old:
        texts = renaming.rename_name(project.spec, file, old, new, project.document)
        editor.commit(f"renamed {old} to {new}", texts)
