"""Measures which parts of the behaviour trees the tests have run."""
