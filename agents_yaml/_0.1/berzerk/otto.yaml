agent: otto
doc: Evil Otto comes for a player who lingers. Walls do not stop him, and nothing kills him.
uses: [steering, berzerk]
body: {radius: 5, max_speed: 42, acceleration: inf, solid: false}
look: {shape: smiley, colour: "#ffd75e"}

tree:
  sequence:
    - name: appear
      wait: 40 ticks
    - name: hunt
      selector:
        - name: stalk
          while: nearest(robot)
          stride: {way: step_towards(nearest(player)), speed: 0.5}
        - name: run down
          stride: step_towards(nearest(player))
