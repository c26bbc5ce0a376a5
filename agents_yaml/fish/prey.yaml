agent: prey
doc: Tu and Terzopoulos' intention generator. The first intention that applies wins.
uses: [steering, flocking, fish]
params:
  view_radius: 260
  view_angle: 300
  look_ahead: 60
  clearance: 10
  timidity: 50           # a shark this near gives a fear of 1
  fear_threshold: 0.2
  escape_radius: 70
  schools: true          # without the habit, any fright makes it escape
  school_time: 7         # seconds
  school_radius: 130
  spacing: 24
  urge_threshold: 0.4
  reach: 9
  too_warm: 70           # the distance from a vent
remember:
  afraid: fear(shark, timidity, view_radius, view_angle) > fear_threshold
  schoolmate: nearest_seen(prey, school_radius, 180)     # the nearest one ahead
  food: nearest_seen(plankton, view_radius, view_angle)
  partner: nearest_partner(urge_threshold, view_radius, view_angle)
body:
  radius: 6
  min_speed: 15
  max_speed: 115
  acceleration: 250
  turn_rate: 300
  turn_smoothing: 0.3
  nourishment: 0.1       # to a shark
  appetite: 4
  stomach: 2..4
  digestion_time: 90
  desire: 0..0.5
  desire_time: 45
look: {shape: fish}

tree:
  selector:
    - name: avoid
      if: obstacle_ahead(look_ahead, clearance / 2)
      seek:                # until it is passed, and there is no target
        target: past_silhouette(obstacle_ahead(look_ahead, clearance * 2), clearance)
        speed: 0.6

    - name: escape
      if: afraid and (distance(nearest(shark)) < escape_radius or not schools)
      for: 1s              # with its tail to the shark, it cannot see it
      do: {evade: nearest(shark)}

    - name: school
      resume: true         # the behaviour memory: after an interruption it needs no new fright
      sequence:
        - name: take fright
          if: afraid
          emit: alarm
        - for: school_time
          do:
            parallel:
              - separate: {gap: spacing, view: view_angle, weight: 4, drift: 0.25}
              - align: {view: view_angle, weight: 3}
              - selector:
                  - name: get away
                    while: distance(nearest(shark)) < view_radius
                    flee: {target: nearest(shark), speed: 0.7, weight: 2}
                  - idle
              - selector:
                  - name: catch up
                    if: distance(schoolmate) > 2 * spacing
                    while: distance(schoolmate) > 1.3 * spacing
                    seek: schoolmate
                  - name: keep station
                    match_velocity: schoolmate
                  - name: lead
                    meander: {speed: 0.55}

    - name: eat
      while: hunger > urge_threshold and hunger >= libido
      selector:
        - eat: {target: food, reach: reach}
        - arrive: {target: food, speed: 0.7}
        - name: forage
          meander: {speed: 0.6}

    - name: mate
      while: libido > urge_threshold
      selector:
        - mate: {target: partner, reach: reach}
        - name: court
          arrive: {target: partner, speed: 0.7}

    - name: leave
      if: distance(nearest(vent)) < too_warm
      while: distance(nearest(vent)) < 1.5 * too_warm
      flee: {target: nearest(vent), speed: 0.5}

    - name: wander
      parallel:
        - separate: {gap: spacing, view: view_angle, drift: 0.2}
        - meander: {speed: 0.3}
