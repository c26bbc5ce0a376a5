stage: boss.scenario.yaml
tests:
  - test: a smash is marked, and lands only after its wind-up
    given:
      - {kind: hero, at: [350, 260], with: {piloted: true}}
      - {kind: ogre, at: [400, 260]}
    always: health == 80 and count(warning) == 1
    after: 0.8s
    then:
      - eventually: health < 80 and count(warning) <= 1
        within: 0.4s

  - test: a heavy hit breaks a wind-up, and a light one does not
    given:
      - {kind: ogre, at: [400, 260]}
      - {kind: hero, at: [350, 260], with: {piloted: true}}
    then:
      - send: {message: hit, value: 6}
        after: 0.2s
        expect: {running: wind up}
      - send: {message: hit, value: 25}
        expect: {branch: reel, interrupted: wind up, check: count(warning) == 0}
      - eventually: {branch: proud}
        within: 2s
      - send: {message: hit, value: 25}
        expect: {branch: proud}

  - test: the ogre summons minions in its second phase, and rages in its third
    given:
      - {kind: ogre, name: ogre, at: [600, 260], with: {health: 390}}
      - {kind: hero, at: [100, 260], with: {piloted: true}}
    eventually: {branch: summoner, check: count(minion) == 3 and count(allies) == 3}
    within: 1.5s
    then:
      - given: [{name: ogre, with: {health: 190}}]
        expect: {branch: enraged}

  - test: the hero leaves a marked circle
    given:
      - {kind: hero, at: [350, 260]}
      - {kind: warning, name: circle, at: [360, 260], with: {radius: 60}}
    eventually: distance(circle) > 70
    within: 2s
