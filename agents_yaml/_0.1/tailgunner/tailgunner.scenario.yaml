scenario: tailgunner
doc: Flights of ships swoop past a tail gunner, along curves made from four key points each.
world: {size: [1000, 750], edges: open}
rules:
  routes:    # in fractions of the world. Each ship draws one, and may fly its mirror image
    - [[0.20, 0.25], [0.80, 0.40], [0.30, 0.70], [0.40, 0.95]]    # slalom
    - [[0.70, 0.55], [0.80, 0.25], [0.35, 0.30], [0.65, 0.95]]    # loop
    - [[0.50, 0.35], [0.18, 0.50], [0.70, 0.70], [0.80, 0.95]]    # hook
    - [[0.35, 0.60], [0.18, 0.30], [0.75, 0.35], [0.30, 0.95]]    # feint
spawn:
  - {agent: player.yaml, at: [500, 700], heading: 270}
  - {agent: ship.yaml, count: 3, area: [100, -30, 900, -30], heading: 90}    # as many in each flight
