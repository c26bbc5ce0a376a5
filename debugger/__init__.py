"""The Dear PyGui debugger. It draws frames and sends commands, and holds no game logic."""
