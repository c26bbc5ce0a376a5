# yaml-language-server: $schema=bt-ai.schema.json
scenario: game
doc: Two guards, and thieves who drift through their yard.
world: {size: [800, 600], edges: bounce}
spawn:
  - {agent: guard.yaml, at: [[200, 150], [600, 450]]}
  - {kind: thief, count: 2, speed: 110, body: {max_speed: 110}, look: {colour: "#ff5566"}}
