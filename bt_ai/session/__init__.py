"""A debugging session with no window: stepping, breakpoints, history and edits."""
