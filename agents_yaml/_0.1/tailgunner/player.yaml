agent: player
doc: The tail gunner. It aims as if ships flew straight, which is why their curves save them.
uses: [steering, tailgunner]
params:
  gun_range: 280
  aim: 4       # degrees
remember:
  mark: lead_point(nearest(ship))
body: {radius: 16, max_speed: 0, turn_rate: 50}
look: {shape: cannon, colour: "#7dff9b"}

tree:
  selector:
    - name: fire
      while: distance(mark) < gun_range and abs(bearing(mark)) < aim
      parallel:
        - face: {target: mark, within: 0}
        - fire_cannon
    - name: track
      face: {target: mark, within: 0}
    - name: stand by
      face: world_point(0.5, 0)
