"""The link over which a debugger in another process watches a game."""
