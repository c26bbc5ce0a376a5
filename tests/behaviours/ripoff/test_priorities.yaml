stage: ripoff
set: {rules.waves: []}
tests:
  - test: avoiding outranks attacking
    given:
      - {kind: tank, at: [[500, 300], [510, 300]]}
      - {kind: player, at: [580, 300]}
    expect: {branch: avoid}

  - test: attacking outranks grabbing
    given:
      - {kind: tank, at: [500, 300]}
      - {kind: canister, at: [520, 300]}
      - {kind: player, at: [600, 300]}
    expect: {branch: attack}

  - test: grabbing a nearby canister outranks seeking the assigned one
    given:
      - {kind: tank, at: [500, 300], with: {assigned: far}}
      - {kind: canister, name: far, at: [900, 700]}
      - {kind: canister, name: near, at: [530, 300]}
    expect: {branch: grab nearby canister, check: claimed == near}

  - test: seeking the assigned canister outranks leaving
    given:
      - {kind: tank, at: [100, 300]}
      - {kind: canister, at: [500, 300]}
    expect: {branch: seek assigned}

  - test: a far player does not distract a tank that has a canister to fetch
    given:
      - {kind: tank, at: [100, 300], heading: 0}
      - {kind: canister, at: [500, 300]}
      - {kind: player, at: [100, 500], with: {piloted: true}}
    after: 1s
    never: {branch: attack}
