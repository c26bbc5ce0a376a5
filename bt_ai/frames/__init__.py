"""A frame is the record of one tick, for the debugger. This is its data and encoding."""
