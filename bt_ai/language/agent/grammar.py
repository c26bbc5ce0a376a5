"""The words of the language, each described once for the loader, the schema and the manual."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Takes = Literal["children", "child", "count", "duration", "name", "test", "writes", "nothing"]


@dataclass(frozen=True)
class CoreNode:
    takes: Takes
    doc: str
    options: tuple[str, ...] = ()


CORE_NODES = {
    "selector": CoreNode("children", "Priorities, checked from the top each tick.", ("memory",)),
    "sequence": CoreNode("children", "Steps; goes on at the running one.", ("memory", "resume")),
    "parallel": CoreNode("children", "Ticks all its children. Any failure fails it.", ("until",)),
    "random": CoreNode("children", "Draws a child by weight, and another if that one fails."),
    "utility": CoreNode("children", "A selector ordered each tick by score.", ("inertia",)),
    "invert": CoreNode("child", "Swaps its child's success and failure."),
    "force_success": CoreNode("child", "Turns its child's failure into success."),
    "force_failure": CoreNode("child", "Turns its child's success into failure."),
    "once": CoreNode("child", "After its child has succeeded, succeeds without ticking it."),
    "commit": CoreNode("child", "While its child runs, priorities and guards above stay with it."),
    "retry": CoreNode("count", "Makes up to N attempts, one a tick, until one succeeds.", ("do",)),
    "repeat": CoreNode("count", "Runs its child N times, once a tick at most.", ("do",)),
    "timeout": CoreNode("duration", "Interrupts its child and fails at the deadline.", ("do",)),
    "for": CoreNode("duration", "Interrupts its child and succeeds at the deadline.", ("do",)),
    "cooldown": CoreNode("duration", "Fails for this long after its child succeeds.", ("do",)),
    "slot": CoreNode("name", "Lets at most `max` agents run under this name.", ("max", "do")),
    "check": CoreNode("test", "Succeeds if the expression holds, and fails if not."),
    "set": CoreNode("writes", "Evaluates all values, writes them to their keys, and succeeds."),
    "wait": CoreNode("duration", "Runs until this long has passed."),
    "emit": CoreNode("name", "Adds an event of this name, and succeeds."),
    "succeed": CoreNode("nothing", "Always succeeds."),
    "fail": CoreNode("nothing", "Always fails."),
    "idle": CoreNode("nothing", "Always keeps running."),
}
COMMON_OPTIONS = {
    "name": "What the debugger, tests and `why` call this node.",
    "doc": "A note for readers.",
    "if": "Must hold for the node to start.",
    "while": "Must hold on every tick.",
    "allow": "The warnings to silence on this node.",
}
CHILD_OPTIONS = {"weight": "random", "score": "utility"}
"""Options of a child, and the parent under which each has a meaning."""
NODE_OPTIONS = {
    "do": "The child.",
    "memory": "Whether to stay with a running child rather than start from the top each tick.",
    "resume": "Keep the place through any interruption.",
    "until": "`all` or `one`: how many children must succeed.",
    "inertia": "Added to the running child's score.",
    "max": "How many agents may hold the slot at once.",
    "weight": "How likely a `random` parent is to draw this child. 0 is never.",
    "score": "How much a `utility` parent wants this child.",
}
OPTIONS = COMMON_OPTIONS | NODE_OPTIONS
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
    "tree": "The root node.",
}
SUBTREE_KEYS = {
    "doc": "A note for readers.",
    "params": "Its arguments with their defaults. One with no value is required.",
    "tree": "Its root node.",
}
LIBRARY_KEYS = ("doc", "uses", "subtrees")
"""The keys of a YAML file that `uses` takes in."""
