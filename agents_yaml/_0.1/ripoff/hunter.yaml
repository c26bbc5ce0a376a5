agent: hunter
doc: Goes out of its way for a player.
extends: tank.yaml
params: {attack_radius: 180}
body: {points: 50, max_speed: 160, turn_rate: 190, reload: 0.5}
look: {shape: kite}
