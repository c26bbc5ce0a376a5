agent: plodder
doc: Slow, and goes straight for the fuel.
extends: tank.yaml
params: {attack_radius: 70}
body: {points: 10, max_speed: 80, turn_rate: 120, reload: 1.2}
look: {shape: wedge}
