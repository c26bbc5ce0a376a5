scenario: berzerk
doc: A player fights through room after room of robots. The walls kill, and Evil Otto is coming.
world: {size: [256, 256], edges: open}
rules:
  arrange_first_room: true    # as later rooms are: the player at a door, robots clear of walls
  head_start: 300             # points; with none, the first room's robots hold their fire
spawn:
  - {agent: player.yaml}
  - {agent: robot.yaml, count: 8}    # every room has as many as the first
  - {agent: otto.yaml, count: 0}     # he comes when his countdown ends
