"""Sizes past which input is refused. They are far above real use; docs/limits.md lists them."""

FILE_BYTES = 4_000_000
YAML_DEPTH = 250
YAML_VALUES = 500_000  # after aliases are expanded
TREE_DEPTH = 100
TREE_NODES = 50_000  # after aliases and subtrees are expanded
INCLUDED_FILES = 200
EXPRESSION_CHARACTERS = 2_000
EXPRESSION_DEPTH = 60
EXPRESSION_PARTS = 250_000  # in one agent, after subtrees are expanded
VALUE_ITEMS = 100_000  # in a list that an expression builds
VALUE_DEPTH = 32
TICK_SECONDS = 1e15  # the dt of a Brain
ENTITIES = 1_000_000
COORDINATE = 1e150  # so that squared distances stay finite
KEPT_EVENTS = 20_000
REPORTED_ERRORS = 100
