"""A spec to py_trees nodes. Knows an agent, a blackboard, a clock and chance, but no world."""
