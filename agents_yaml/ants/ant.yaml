agent: ant
doc: Knows the way home, but finds food only by luck or by the trails that others lay.
uses: [steering, ants]
params:
  sight: 35
  reach: 14
  trail_strength: 10   # scent a second
  faintest: 0.15       # the weakest scent that it notices
  feelers: 15          # how far ahead it sniffs
body: {radius: 4, max_speed: 70, turn_rate: 400, turn_smoothing: 0.18}
look: {shape: ant}

tree:
  selector:
    - name: carry home
      if: carrying
      sequence:
        - until: one
          parallel:
            - arrive: {target: nearest(nest), within: reach}
            - lay_scent: trail_strength
        - drop_off: nearest(nest)
        - name: turn back
          face_away: {target: nearest(nest), within: 15}
    - name: fetch
      while: distance(nearest(pile)) < sight
      sequence:
        - arrive: {target: nearest(pile), within: reach}
        - pick_up: nearest(pile)
    - name: turn outward
      doc: A trail has two ends, and the food is not at the nest's.
      if: scent > faintest and abs(bearing(nearest(nest))) < 80
      while: abs(bearing(nearest(nest))) < 140
      flee: nearest(nest)
    - name: follow trail
      if: scent_ahead(feelers) > faintest and abs(bearing(nearest(nest))) > 90
      while: scent_ahead(feelers) > faintest / 4
      follow_scent: {reach: feelers, blend: true}
    - name: explore
      selector:
        - name: turn from the edge
          if: near_edge(feelers)
          while: near_edge(2 * feelers)
          seek: nearest(nest)
        - meander: {speed: 1, sway: 130, period: 3}
