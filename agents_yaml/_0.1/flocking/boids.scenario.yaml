scenario: boids
doc: Reynolds' distributed flock, with obstacles and a hawk.
world: {size: [1000, 750], edges: wrap}
obstacles:
  - {at: [250, 230], radius: 55}
  - {at: [740, 260], radius: 40}
  - {at: [520, 590], radius: 48}
rules: {measured_kind: boid, spawn_clearance: 45}
spawn:
  - {agent: boid.yaml, count: 120}
  - {agent: predator.yaml}
