scenario: ripoff
doc: Tanks steal eight canisters from two players. There are no lives, only fuel.
world: {size: [1000, 750], edges: open}
rules:
  waves: [plodder, scout, raider, lancer, hunter, ace]
spawn:
  - {kind: canister, count: 8, ring: 40, heading: 270}
  - {agent: player.yaml, at: [[300, 375], [700, 375]], heading: 270}
  - {agent: tank.yaml, count: 0}      # tanks arrive in waves
  - {agent: plodder.yaml, count: 0}
  - {agent: scout.yaml, count: 0}
  - {agent: raider.yaml, count: 0}
  - {agent: lancer.yaml, count: 0}
  - {agent: hunter.yaml, count: 0}
  - {agent: ace.yaml, count: 0}
end: {when: count(canister) == 0}
