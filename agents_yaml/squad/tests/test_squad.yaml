stage: squad.scenario.yaml
tests:
  - test: a soldier who has emptied its clip reloads in cover
    set: {soldier.reload_time: 0.3}
    given:
      - {kind: soldier, at: [330, 145], with: {team: red}, blackboard: {ammo: 1}}
      - {kind: captain, name: foe, at: [540, 145], with: {team: blue, piloted: true}}
    eventually: {branches: [fire, reload], check: "ammo == clip and not clear_line(self, foe)"}
    within: 3s

  - test: the third on one target flanks it
    given:
      - {kind: soldier, at: [[330, 135], [330, 155]], with: {team: red}}
      - {kind: soldier, name: third, at: [350, 145], with: {team: red}}
      - {kind: captain, at: [540, 145], with: {team: blue, piloted: true}}
    after: 0.3s
    expect: [{who: third, branch: flank}, {who: stage, check: "count(soldier, branch=fire) == 2"}]

  - test: a wounded soldier retreats, and the medic heals it
    given:
      - {kind: soldier, at: [200, 145], with: {team: red, health: 30}}
      - {kind: medic, name: doc, at: [130, 145], with: {team: red}}
    after: 3 ticks
    expect: [{branch: retreat}, {who: doc, branch: tend}]
    then:
      - {eventually: health >= 50, within: 2s}

  - test: with no medic a wounded soldier fights on
    given:
      - {kind: soldier, at: [330, 145], with: {team: red, health: 30}}
      - {kind: soldier, at: [540, 145], with: {team: blue}}
    after: 0.2s
    expect: {branch: fire}

  - test: the keyboard moves the captain and fires its gun
    given: {kind: captain, at: [330, 145], with: {team: blue, piloted: true, keys: 18}}
    after: 0.7s
    expect: {branch: played, check: "self.position[0] > 355 and ammo == clip - 2"}
