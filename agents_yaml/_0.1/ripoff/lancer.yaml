agent: lancer
doc: Quick, and quick to fire.
extends: tank.yaml
body: {points: 40, max_speed: 140, turn_rate: 170, reload: 0.6}
look: {shape: crab}
