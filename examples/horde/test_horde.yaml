stage: horde.scenario.yaml
tests:
  - test: a shot draws a zombie, who breaks the door in its way
    given:
      - {kind: zombie, at: [368, 60], with: {max_speed: 60}}
      - {kind: door, at: [368, 112], with: {max_health: 20}}
      - {kind: door, at: [[304, 272], [528, 208]]}
      - {kind: survivor, at: [330, 176]}
      - {kind: zombie, at: [330, 240], with: {health: 10}}
    eventually: {branch: break in}
    within: 1s
    then:
      - {eventually: count(door) == 2, within: 4s}

  - test: a survivor who is bitten to death rises as a zombie
    given:
      - {kind: zombie, at: [100, 100]}
      - {kind: survivor, at: [118, 100], with: {health: 10}}
    expect: count(survivor) == 0 and count(allies) == 1
