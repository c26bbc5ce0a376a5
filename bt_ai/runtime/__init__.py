"""Builds py_trees nodes from a loaded agent file, and runs them.

It knows an agent, a blackboard, a clock and chance, but no world. Knows an agent, a blackboard, a
clock and chance, but no world.
"""
