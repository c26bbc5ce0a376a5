agent: shark
doc: A predator with no fear and no mate, so its intentions are avoid, eat and wander.
uses: [steering, flocking, fish]
params:
  view_radius: 240
  view_angle: 300
  look_ahead: 110
  clearance: 12
  urge_threshold: 0.7    # it starts a feast at this hunger, and goes on until it is nearly full
  reach: 20
remember:
  quarry: nearest_seen(prey, view_radius, view_angle)
  is_feasting: hunger > (0.1 if is_feasting else urge_threshold)
body:
  radius: 15
  min_speed: 20
  max_speed: 160
  acceleration: 180
  turn_rate: 180
  turn_smoothing: 0.2
  appetite: 3
  stomach: 1..1.4
  digestion_time: 150
look: {shape: shark, colour: "#f0f3ff"}

tree:
  selector:
    - name: avoid
      if: obstacle_ahead(look_ahead, clearance / 2)
      seek:                # until it is passed, and there is no target
        target: past_silhouette(obstacle_ahead(look_ahead, clearance * 2), clearance)
        speed: 0.45
    - name: eat
      while: is_feasting
      selector:
        - eat: {target: quarry, reach: reach}
        - pursue: quarry
    - name: wander
      meander: {speed: 0.33, sway: 30, period: 10}
