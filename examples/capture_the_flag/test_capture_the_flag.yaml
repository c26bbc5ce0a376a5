stage: capture_the_flag.scenario.yaml
tests:
  - test: a flag that is carried to the other base scores, and goes home
    given:
      - {kind: flag, name: prize, at: places.blue_base, blackboard: {side: blue}}
      - {kind: flag, at: [600, 60], blackboard: {side: red}}
      - {kind: attacker, at: places.blue_base, with: {team: red}}
    eventually: {branches: [carried, captured, home], within: 4s}
    then:
      - expect: [shared.red == 1 and shared.blue == 0, distance(places.blue_base) == 0]

  - test: a carrier who is shot drops the flag, and a defender returns it
    set: {attacker.spread: 0, attacker.max_health: 10, defender.max_health: 100}
    given:
      - {kind: flag, at: places.blue_base, blackboard: {side: blue}}
      - {kind: flag, at: places.red_base, blackboard: {side: red}}
      - {kind: attacker, at: places.blue_base, with: {team: red}}
      - {kind: defender, at: [620, 100], with: {team: blue}}
    eventually: {branches: [carried, dropped, home], within: 4s}
    expect: shared.red == 0
