agent: ant
doc: Knows the way home, but finds food only by luck or by the trails that others lay.
uses: [steering, ants]
params:
  sight: 35
  reach: 14
  trail_strength: 10   # scent a second
  faintest: 0.15       # the weakest scent that it notices
  feelers: 15          # how far ahead it sniffs
body: {radius: 4, max_speed: 70, turn_rate: 400}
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
      while: abs(bearing(nearest(nest))) < 150
      flee: nearest(nest)
    - name: follow trail
      if: scent_ahead(feelers) > faintest and abs(bearing(nearest(nest))) > 80
      for: 0.4s          # across a gap in the trail
      do:
        parallel:
          - hold_course: 0.12
          - follow_scent: {reach: feelers, blend: true}
    - name: explore
      parallel:
        - hold_course: 0.25
        - meander: {speed: 1, sway: 35, period: 2.5}
