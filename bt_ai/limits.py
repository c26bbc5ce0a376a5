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
ARCHETYPES = 2_000  # different settings of one agent in a scenario
LEVEL_BYTES = 16_000_000  # a map with its tilesets and templates
LEVEL_FILES = 1_000
LEVEL_ELEMENTS = 250_000  # in one Tiled file, besides the tiles of its layers
LEVEL_SIDE = 65_536  # rows of a plan
LEVEL_TILES = 2048 * 2048
LEVEL_CELLS = 8 * LEVEL_TILES  # in all layers, once they are decompressed
LEVEL_OBJECTS = 50_000
LEVEL_WALLS = 500_000
KEPT_EVENTS = 20_000
REPORTED_ERRORS = 100
