"""The conditions that a test can state, in Python and in YAML alike, each with its meaning."""

CONDITIONS = {
    "check": "An expression holds.",
    "branch": "This is its branch, or one of a list is. `none` is no branch.",
    "branches": "It has taken these branches in this order, with or without others between.",
    "running": "This node is running.",
    "order": "It gave this order, or called this stubbed action, in the last tick.",
    "interrupted": "This node has been interrupted.",
    "event": "There has been an event of this name about it.",
    "misbehaves": "`hunt` would report it for `stuck`, `dither`, `jitter`, `in-wall` or `any`.",
    "over": "Whether the game is over.",
}
