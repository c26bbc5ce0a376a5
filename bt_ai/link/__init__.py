"""The link between a running program and a debugger in another process."""
