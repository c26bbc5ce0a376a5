agent: scout
doc: A little quicker. It too circles a player.
extends: tank.yaml
params: {attack_radius: 100, orbit_radius: 45}
body: {points: 20, max_speed: 100, turn_rate: 135, reload: 1.0}
look: {shape: claw}
