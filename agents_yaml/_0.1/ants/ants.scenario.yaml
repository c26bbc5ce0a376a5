scenario: ants
doc: A colony finds piles of crumbs, and carries them home along trails of scent.
world: {size: [900, 700], edges: bounce}
rules:
  scent_half_life: 5   # seconds
  scent_spread: 6      # square units a second
spawn:
  - {kind: nest, spread: 1}
  - {kind: pile, count: 3, ring: 270}
  - {agent: ant.yaml, count: 80, spread: 20}
