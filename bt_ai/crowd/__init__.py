"""One pass over arrays for all agents of a breed, with the same results as the runtime."""
