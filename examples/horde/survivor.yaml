agent: survivor
doc: Shoots what it sees, backs away from what is near, and rises as a zombie when it is killed.
uses: [navigation, perception, combat]
remember: {foe: seen(enemies)}
body: {radius: 8, max_speed: 70, max_health: 45, team: living, sight: 220, collides: true}
handlers:
  - {on: killed, spawn: zombie.yaml}
tree:
  selector:
    - name: fight
      while: foe
      sequence:
        - shoot: {target: foe, damage: 10, spread: 15}
        - make_noise
        - until: one
          parallel: [{wait: 0.5s}, {sequence: [{keep_away: {target: foe, distance: 60}}, idle]}]
    - {name: watch, sequence: [look_around, {name: cough, make_noise: 0.4}]}
