scenario: fish
doc: Prey graze, breed, school and escape. A shark hunts them when it is hungry.
world: {size: [1000, 750], edges: wrap}
obstacles:
  - {at: [280, 250], radius: 50}
  - {at: [700, 500], radius: 60}
rules:
  plankton_rate: 3       # a second
  most_plankton: 80
  most_of_a_kind: 120
  measured_kind: prey
  spawn_clearance: 35
spawn:
  - {agent: prey.yaml, count: 60}
  - {agent: shark.yaml}
  - {kind: plankton, count: 60, body: {nourishment: 0.5}}
  - {kind: vent, at: [200, 600], body: {radius: 14}, look: {shape: hexagon, colour: "#ff8a4d"}}
