"""The words of an agent file, each described once for the loader and for every tool."""

from __future__ import annotations

from bt_ai.language.agent.descriptions import Option
from bt_ai.language.agent.node_types import CORE_NODES, NODE_TYPES

__all__ = ["CORE_NODES", "NODE_TYPES"]

_COMPOSITES = tuple(name for name, node in CORE_NODES.items() if node.category == "composite")
OPTIONS = {
    "name": Option("text", "What the debugger, tests and `why` call this node.", common=True),
    "doc": Option("text", "A note for readers.", "doc", common=True),
    "if": Option("test", "Must hold for the node to start.", "start_if", common=True),
    "while": Option("test", "Must hold on every tick.", "keep_while", common=True),
    "allow": Option("words", "The warnings to silence on this node.", "allow", common=True),
    "on": Option("name", "Starts only by taking this message.", common=True, is_added=True),
    "keep": Option(
        "duration", "How old the message may be. 1s by default.",
        common=True, beside="on", is_added=True,
    ),
    "restart": Option(
        "flag", "A further message starts the node again.", "restart",
        common=True, beside="on", is_added=True,
    ),
    "on_enter": Option("child", "A node ticked once when this starts.", common=True, is_added=True),
    "on_exit": Option(
        "child", "A node ticked once when this ends or is interrupted.", common=True, is_added=True
    ),
    "weight": Option(
        "number", "How likely a `random` parent is to draw this child. 0 is never.", "weight",
        parents=("random",),
    ),
    "score": Option(
        "number", "How much a `utility` parent wants this child.", "score", parents=("utility",)
    ),
    "next": Option(
        "transitions", "The ways out of this state. The first that holds is taken.",
        parents=("states",), is_added=True,
    ),
    "disabled": Option(
        "flag", "As if it were not there, but still drawn.", parents=_COMPOSITES, is_added=True
    ),
    "do": Option("child", "The child."),
    "memory": Option(
        "flag", "Whether to stay with a running child rather than start from the top each tick.",
        "memory",
    ),
    "resume": Option("flag", "Keep the place through any interruption.", "resume"),
    "until": Option("choice", "How many children must succeed.", "until", ("all", "one")),
    "inertia": Option("number", "Added to the running child's score.", "inertia"),
    "max": Option("limit", "How many agents may hold the slot at once.", "limit"),
    "per": Option("expression", "A separate count for each value of this.", "per", is_added=True),
    "any": Option("transitions", "Ways out of every state, tried before its own.", is_added=True),
    "unless": Option("test", "While it holds, nothing is protected.", "unless", is_added=True),
    "from": Option(
        "choice", "When the time begins.", "counts_from", ("success", "start", "end"), is_added=True
    ),
    "reset": Option(
        "flag", "Forget the time when the node is not reached.", "reset", is_added=True
    ),
    "no_repeat": Option(
        "flag", "Draw the last child again only if all others fail.", "no_repeat", is_added=True
    ),
    "as": Option("name", "What the item is called in the child.", is_added=True),
}  # fmt: skip
COMMON_OPTIONS = {name: option for name, option in OPTIONS.items() if option.common}
CHILD_OPTIONS = {name: option for name, option in OPTIONS.items() if option.parents}
RESERVED = frozenset(name for name, word in (CORE_NODES | OPTIONS).items() if not word.is_added)
"""The words of 0.1, which no leaf or subtree may be called."""


def options_for(node_type: str, parent_type: str) -> dict[str, Option]:
    """The options that a node may have under a parent."""
    own = NODE_TYPES[node_type].options
    return {
        name: option
        for name, option in OPTIONS.items()
        if option.common or name in own or parent_type in option.parents
    }


OTHER_WORDS = {
    **dict.fromkeys(("fallback", "reactivefallback", "priority", "select", "any"), "selector"),
    **dict.fromkeys(("reactivesequence", "seq", "steps", "all"), "sequence"),
    **dict.fromkeys(("inverter", "not", "negate"), "invert"),
    **dict.fromkeys(("succeeder", "failureissuccess", "alwayssucceed"), "force_success"),
    **dict.fromkeys(("failer", "successisfailure", "alwaysfail"), "force_failure"),
    **dict.fromkeys(("oneshot", "runonce"), "once"),
    **dict.fromkeys(("loop", "repeater"), "repeat"),
    **dict.fromkeys(("delay", "timer", "pause"), "wait"),
    **dict.fromkeys(("condition", "test"), "check"),
    **dict.fromkeys(("success", "alwayssuccess"), "succeed"),
    **dict.fromkeys(("failure", "alwaysfailure"), "fail"),
    **dict.fromkeys(("child", "then"), "do"),
    **dict.fromkeys(("when", "guard"), "if"),
    "running": "idle",
    "retryuntilsuccessful": "retry",
    "setblackboard": "set",
}
"""What other libraries call our nodes and options, in lower case and without underscores."""
AGENT_KEYS = {
    "agent": "The agent's name, which is also its kind.",
    "doc": "A note for readers.",
    "extends": "Another agent file, of which this is a variant.",
    "uses": "Packs by name, Python files of leaves, and YAML files of subtrees.",
    "params": "Constants, which a scenario, `--set` or the debugger can change.",
    "blackboard": "This agent's memory, with starting values.",
    "shared": "Keys of the blackboard that all agents share, with starting values.",
    "remember": "Expressions written to the blackboard before each tick.",
    "body": "Size and movement in a simulation.",
    "look": "Its `shape` and `colour` in the debugger.",
    "subtrees": "Named trees, called like leaves.",
    "allow": "The warnings to silence in the whole file.",
    "kind": "What senses call it, if that is not the name of the first file that it extends.",
    "handlers": "Nodes with `on`, run once for every new message, before `remember`.",
    "exit_first": "Interrupt a displaced branch before the new one does any work.",
    "changes": "In a variant: nodes to add to the tree, to replace or to remove, by name.",
    "tree": "The root node.",
}
SUBTREE_KEYS = {
    "doc": "A note for readers.",
    "params": "Its arguments with their defaults. One with no value is required.",
    "children": "Its arguments that are nodes, used in its tree as bare words.",
    "blackboard": "Keys private to each call, set to these values whenever it starts.",
    "tree": "Its root node.",
}
SEND_KEYS = {
    "message": Option("name", "The message's name."),
    "to": Option("expression", "A kind, a group, or one agent. By default, all who listen."),
    "within": Option("number", "Only to those this near."),
    "value": Option("expression", "What the receivers read as `message.value`."),
    "after": Option("duration", "How long it takes to arrive. By default, one tick."),
}
TRANSITION_KEYS = {
    "to": Option("name", "The state to go to."),
    "if": Option("test", "Must hold."),
    "on": Option("name", "Takes a message of this name, which is `message` in the new state."),
    "keep": Option("duration", "How old that message may be. 1s by default.", beside="on"),
    "after": Option("duration", "How long the present state must have lasted."),
    "result": Option(
        "choice", "How the state ended when last ticked.", choices=("success", "failure", "any")
    ),
}
CHANGE_KEYS = {
    "before": "The node in front of which `add` is put.",
    "after": "The node behind which `add` is put.",
    "add": "The new node.",
    "replace": "The node in whose place `with` is put.",
    "with": "The new node. Unless it has a name, it takes that of the old one.",
    "remove": "The node to take out.",
}
LIBRARY_KEYS = ("doc", "uses", "subtrees")
"""The keys of a YAML file that `uses` takes in."""
