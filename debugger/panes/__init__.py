"""The panes of the debugger's window."""
