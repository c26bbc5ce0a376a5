stage: village.scenario.yaml
tests:
  - test: wood goes from a tree that has some to the store
    set: {villager.chop_time: 0.2s}
    given:
      - {kind: villager, at: [400, 240]}
      - {kind: tree, name: stump, at: [420, 240], blackboard: {wood: 0}}
      - {kind: tree, name: oak, at: [480, 240], blackboard: {wood: 2}}
      - {kind: store, name: shed, at: [400, 280]}
    eventually: shed.wood == 1
    within: 4s
    expect: oak.wood == 1 and stump.wood == 0

  - test: at night each bed has one sleeper, and the one left over stays by the fire
    set: {villager.first_hour: 22}
    given:
      - {kind: villager, at: [[100, 180], [120, 180], [140, 180]]}
      - {kind: bed, at: [[80, 80], [144, 80]]}
    after: 3s
    expect:
      - who: stage
        check: count(villager, where=it.in_bed) == 2 and count(villager, branch='sit by the fire') == 1
      - who: every villager
        check: count(villager, within=20, where=it.in_bed) == 0
