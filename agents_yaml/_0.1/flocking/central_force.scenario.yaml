scenario: central_force
doc: An early flock. Its members are drawn along by a force towards one moving point.
world: {size: [1000, 750], edges: open}
spawn:
  - {agent: beacon.yaml, at: [270, 250], heading: 0}
  - {agent: moth.yaml, count: 80, at: [330, 330], spread: 220}
