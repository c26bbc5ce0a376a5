# yaml-language-server: $schema=../bt-ai.schema.json
stage: game.scenario.yaml
tests:
  - test: a guard chases a thief in sight
    given:
      - {kind: guard, at: [400, 300]}
      - {kind: thief, at: [500, 300]}
    expect: {branch: chase, order: seek}

  - test: a guard patrols when the thief is out of sight
    given:
      - {kind: guard, at: [200, 150]}
      - {kind: thief, at: [200, 400]}
    after: 1s
    always: {branch: patrol, order: follow_path}
