"""One pass over arrays for all agents of an archetype, with the same results as the runtime."""
