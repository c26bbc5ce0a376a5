agent: minion
doc: Runs at the nearest enemy and bites.
uses: [navigation, combat]
remember: {prey: nearest(enemies)}
body: {radius: 7, max_speed: 100..125, max_health: 20, collides: true}
tree:
  selector:
    - {name: bite, sequence: [{strike: {target: prey, damage: 3, reach: 22}}, {wait: 0.8s}]}
    - {name: chase, go_to: prey}
