"""The crowd engine, which runs a tree for all agents of an archetype in one pass over arrays.

Its results are the same as the runtime's.
"""
