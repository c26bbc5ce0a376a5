stage: heist.scenario.yaml
tests:
  - test: a guard who sees the thief raises the alarm, and the others come
    given:
      - {kind: guard, name: first, at: [300, 250], heading: 0, stub: {patrol: running}}
      - {kind: guard, name: second, at: [500, 80], heading: 0, stub: {patrol: running}}
      - {kind: thief, at: [430, 250], with: {piloted: true}}
    expect: [{branch: chase}, {who: second, branch: patrol}]
    then:
      - eventually: {who: second, branch: search, check: hurry}
        within: 1s
      - eventually: {who: stage, event: killed}
        within: 3s

  - test: a guard does not notice one who sneaks behind it, but hears one who runs
    given:
      - {kind: guard, at: [300, 250], heading: 0, stub: {patrol: running}}
      - {kind: thief, name: thief, at: [250, 250], with: {piloted: true, keys: 1}}
    always: {branch: patrol}
    after: 0.5s
    then:
      - given: [{name: thief, with: {keys: 17}}]
        eventually: {branch: search}
        within: 0.2s

  - test: a guard who loses the thief searches where it was
    given:
      - {kind: guard, at: [300, 250], heading: 0, stub: {patrol: running}}
      - {kind: thief, name: thief, at: [430, 250], with: {piloted: true}}
    then:
      - given: [{name: thief, at: [60, 560]}]
        eventually: {branch: search, check: "distance_between(clue, (430, 250)) < 1"}
        within: 2s

  - test: the thief hides from a guard who is turned its way
    given:
      - {kind: thief, at: [260, 250]}
      - {kind: guard, name: guard, at: [50, 250], heading: 0, stub: {patrol: running}}
    eventually: {branch: hide, check: "not clear_line(self, guard)"}
    within: 4s

  - test: the thief picks the lock and takes the jewel
    set: {thief.picking: 0.5}
    given:
      - {kind: thief, at: [720, 250]}
      - {kind: door, at: [720, 208], with: {locked: true}}
      - {kind: jewel, at: [720, 150]}
    eventually: {event: stolen, branches: [break in, close in, steal]}
    within: 4s

  - test: the thief escapes with the jewel
    given: {kind: thief, at: [100, 530], blackboard: {has_jewel: true}}
    eventually: {event: escaped}
    within: 2s
