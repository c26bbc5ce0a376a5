"""The data and encoding of frames: the records, one for each tick, that the debugger shows."""
