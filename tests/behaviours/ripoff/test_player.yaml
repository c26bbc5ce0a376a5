stage: ripoff
set:
  rules.waves: []
  player.elbow_room: 60
  player.sight: 260
  player.gun_range: 150
  player.aim: 12
tests:
  - test: players keep clear of each other, even with a tank in their sights
    given:
      - {kind: player, at: [[500, 300], [500, 340]], heading: 0}
      - {kind: tank, at: [600, 300]}
    expect: {branch: keep clear, order: flee}

  - test: a player shoots a tank that is in range and straight ahead
    given:
      - {kind: player, at: [500, 300], heading: 0}
      - {kind: tank, name: prey, at: [620, 300], with: {max_speed: 0}}
    expect: {branch: shoot, order: [seek, fire_shots]}
    then:
      - eventually: {who: prey, event: tank_destroyed}
        within: 1s

  - test: a player turns to chase a tank before shooting
    given:
      - {kind: player, at: [500, 300], heading: 180}
      - {kind: tank, at: [640, 300], with: {max_speed: 0}}
    eventually: {branches: [chase, shoot]}
    within: 5s

  - test: a player goes home when no tank is in sight
    given:
      - {kind: player, name: guard, at: [500, 300]}
      - {kind: tank, at: [950, 700], with: {max_speed: 0}}
    then:
      - given: {name: guard, at: [400, 300]}
        always: {branch: go home}
        eventually: distance((500, 300)) < 6

  - test: a player shoots the tank in front of it before it turns for a thief
    given:
      - {kind: player, at: [200, 300], heading: 0}
      - {kind: tank, name: prey, at: [300, 300], with: {max_speed: 0}}
      - {kind: canister, name: load, at: [200, 480]}
      - {kind: tank, at: [200, 500], with: {assigned: load, towing: load}}
    expect: {branch: shoot, check: target == prey}

  - test: a player ignores a thief that is out of sight
    given:
      - {kind: player, at: [200, 300], heading: 180}
      - {kind: tank, name: behind, at: [400, 300], with: {max_speed: 0}}
      - {kind: canister, name: load, at: [860, 300]}
      - {kind: tank, at: [880, 300], with: {assigned: load, towing: load}}
    expect: {branch: chase, check: target == behind}

  - test: a player waits for a tank that circles it, and shoots as it passes
    given:
      - {kind: player, at: [500, 300], heading: 180}
      - {kind: plodder, at: [500, 342], heading: 180, speed: 80}
    eventually: {branches: [lie in wait, shoot]}
    within: 2s
