"""The description of each type of node. docs/architecture.md says how to add one."""

from __future__ import annotations

from bt_ai.language.agent.descriptions import NodeType

_TIMER = {"zero": "{detail} had passed", "running": "{time} of {detail} left"}

CORE_NODES = {
    "selector": NodeType(
        "composite", "children", "Priorities, checked from the top each tick.",
        options=("memory",), is_ranked=True,
    ),
    "sequence": NodeType(
        "composite", "children", "Steps; goes on at the running one.",
        options=("memory", "resume"), stand_in="succeed",
    ),
    "parallel": NodeType(
        "composite", "children", "Ticks all its children. Any failure fails it.",
        options=("until",), stand_in="succeed",
    ),
    "random": NodeType(
        "composite", "children", "Draws a child by weight, and another if that one fails.",
        options=("no_repeat",), state=("last",), lasting=("last",), selective=True,
        says={"closed": "no child has any weight"},
    ),
    "utility": NodeType(
        "composite", "children", "A selector ordered each tick by score.",
        options=("inertia",), selective=True,
    ),
    "states": NodeType(
        "composite", "children", "A state machine, which starts in its first child.",
        options=("any", "resume"), state=("entered_tick", "entered_time", "ended", "transition"),
        selective=True, takes_time=True, is_added=True,
    ),
    "invert": NodeType(
        "decorator", "child", "Swaps its child's success and failure.",
        turns={"S": "F", "F": "S"}, quotes_child=True,
    ),
    "force_success": NodeType(
        "decorator", "child", "Turns its child's failure into success.",
        turns={"F": "S"}, quotes_child=True,
    ),
    "force_failure": NodeType(
        "decorator", "child", "Turns its child's success into failure.", turns={"S": "F"}
    ),
    "once": NodeType(
        "decorator", "child", "After its child has succeeded, succeeds without ticking it.",
        state=("latched",), lasting=("latched",),
        says={"closed": "it has succeeded once already"},
    ),
    "commit": NodeType(
        "decorator", "child", "While its child runs, priorities and guards above stay with it.",
        options=("unless",), state=("ended",),
        says={"closed": "it gave the result that its child had a tick earlier"},
    ),
    "retry": NodeType(
        "decorator", "count", "Makes up to N attempts, one a tick, until one succeeds.", "3",
        options=("do",), needs=("do",), state=("done", "wanted"), takes_time=True,
        turns={"F": "FR"}, endless={"F": "R"},
        says={"counted": "{note} failed of {detail}", "closed": "{detail} allowed no attempt"},
    ),
    "repeat": NodeType(
        "decorator", "count", "Runs its child N times, once a tick at most.", "3",
        options=("do",), needs=("do",), state=("done", "wanted"), takes_time=True,
        turns={"S": "SR"}, endless={"S": "R"},
        says={"counted": "{note} done of {detail}", "closed": "{detail} left nothing to do"},
    ),
    "for_each": NodeType(
        "decorator", "list", "Runs its child for each item, one a tick at most.", "[1, 2]",
        options=("as", "do"), needs=("as", "do"), state=("done",), takes_time=True,
        turns={"S": "SR", "F": "FS", "R": "RS"}, is_added=True,
        says={"counted": "{note} done of {detail}", "closed": "{detail} was empty"},
    ),
    "timeout": NodeType(
        "decorator", "duration", "Interrupts its child and fails at the deadline.", "1s",
        options=("do",), needs=("do",), state=("deadline",), turns={"R": "RF"}, says=_TIMER,
    ),
    "for": NodeType(
        "decorator", "duration", "Interrupts its child and succeeds at the deadline.", "1s",
        options=("do",), needs=("do",), state=("deadline",), turns={"R": "RS"}, says=_TIMER,
    ),
    "cooldown": NodeType(
        "decorator", "duration", "Fails for this long after its child succeeds.", "1s",
        options=("from", "reset", "do"), needs=("do",), state=("deadline",), lasting=("deadline",),
        turns={"S": "SF", "R": "RF"}, selective=True,
        says={"closed": "it is cooling down, with {time} left"},
    ),
    "slot": NodeType(
        "decorator", "name", "Lets at most `max` agents run under this name.", "attack",
        options=("max", "per", "do"), needs=("max", "do"),
        turns={"S": "SF", "R": "RF"}, selective=True,
        says={"closed": "it is waiting for the slot '{word}'"},
    ),
    "check": NodeType(
        "check", "test", "Succeeds if the expression holds, and fails if not.", "time > 1",
        gives="SF",
    ),
    "set": NodeType(
        "leaf", "writes", "Evaluates all values, writes them to their keys, and succeeds.",
        gives="S", writes=True,
    ),
    "add": NodeType(
        "leaf", "additions", "Adds to shared keys, or to those of `to`, when the tick ends.",
        gives="SF", is_added=True,
    ),
    "send": NodeType(
        "leaf", "message", "Sends a message, which can be taken in the next tick.", "alarm",
        gives="SF", is_added=True,
    ),
    "wait": NodeType(
        "leaf", "duration", "Runs until this long has passed.", "1s",
        state=("deadline",), gives="SR", takes_time=True, says=_TIMER,
    ),
    "emit": NodeType(
        "leaf", "name", "Adds an event of this name, and succeeds.", "event", gives="S"
    ),
    "succeed": NodeType("leaf", "nothing", "Always succeeds.", gives="S"),
    "fail": NodeType("leaf", "nothing", "Always fails.", gives="F"),
    "idle": NodeType("leaf", "nothing", "Always keeps running.", gives="R", takes_time=True),
}  # fmt: skip
"""The nodes that are written by their own name."""

NODE_TYPES = CORE_NODES | {
    "subtree": NodeType("decorator", "arguments", "A call of a subtree."),
    "order": NodeType("leaf", "arguments", "A pack's action.", gives="SFR", takes_time=True),
    "action": NodeType("leaf", "arguments", "A Python function.", gives="SFR", writes=True),
    "behaviour": NodeType("leaf", "arguments", "A py_trees Behaviour.", gives="SFR", writes=True),
}
"""By `NodeSpec.type`. A condition used as a node is a check."""
