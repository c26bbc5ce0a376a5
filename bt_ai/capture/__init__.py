"""Makes frames from running simulations, Brains and hand-written py_trees trees."""
