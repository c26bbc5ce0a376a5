scenario: follow_leader
doc: An early flock. One member leads, and the rest chase it and match its velocity.
world: {size: [1000, 750], edges: open}
spawn:
  - {agent: leader.yaml, at: [250, 170], heading: 40}
  - {agent: follower.yaml, count: 40, at: [200, 250], spread: 140}
