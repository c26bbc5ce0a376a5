agent: raider
doc: The tank as it comes.
extends: tank.yaml
body: {points: 30, max_speed: 120, turn_rate: 150, reload: 0.8}
look: {shape: dart}
