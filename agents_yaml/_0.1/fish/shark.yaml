agent: shark
doc: A predator with no fear and no mate, so its intentions are avoid, eat and wander.
uses: [steering, flocking, fish]
params:
  view_radius: 240
  view_angle: 300
  look_ahead: 110
  clearance: 12
  urge_threshold: 0.4
  reach: 20
remember:
  quarry: nearest_seen(prey, view_radius, view_angle)
body:
  radius: 15
  min_speed: 20
  max_speed: 130
  acceleration: 120
  turn_rate: 140
  appetite: 3
  stomach: 2..3
  digestion_time: 45
look: {shape: shark, colour: "#f0f3ff"}

tree:
  selector:
    - name: avoid
      if: obstacle_ahead(look_ahead, clearance / 2)
      seek:                # until it is passed, and there is no target
        target: past_silhouette(obstacle_ahead(look_ahead, clearance * 2), clearance)
        speed: 0.5
    - name: eat
      while: hunger > urge_threshold
      selector:
        - eat: {target: quarry, reach: reach}
        - pursue: quarry
    - name: wander
      wander: {speed: 0.4, jitter: 8}
