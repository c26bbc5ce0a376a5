scenario: force_field
doc: An early flock, after Girard and Amkraut's Eurythmy. Every object has a force field round it.
world: {size: [1000, 750], edges: open}
obstacles:
  - {at: [500, 160], radius: 45}
  - {at: [815, 385], radius: 36}
  - {at: [480, 585], radius: 55}
spawn:
  - {agent: bird.yaml, count: 60, at: [170, 330], spread: 100, heading: 270}
