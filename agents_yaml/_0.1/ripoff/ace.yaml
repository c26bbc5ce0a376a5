agent: ace
doc: The fastest and the boldest.
extends: tank.yaml
params: {attack_radius: 220}
body: {points: 60, max_speed: 180, turn_rate: 210, reload: 0.4}
look: {shape: fork}
