agent: plodder
doc: Slow, and goes straight for the fuel. It circles a player who is in its way.
extends: tank.yaml
params: {attack_radius: 70, orbit_radius: 42}
body: {points: 10, max_speed: 80, turn_rate: 120, reload: 1.2}
look: {shape: wedge}
