agent: predator
doc: Soars until it is rested, then chases the nearest boid until it strikes or tires.
uses: [steering, flocking]
params:
  sight: 220
  reach: 12
  stamina: 4      # seconds
  rest: 7
  cruise: 0.5     # of its top speed
  look_ahead: 100
  clearance: 12
blackboard: {tires_at: 0}
body:
  radius: 10
  min_speed: 45
  max_speed: 135
  acceleration: 260
  turn_smoothing: 0.2
  solid: false
look: {shape: hawk, colour: "#ffd75e"}

tree:
  selector:
    - name: avoid obstacle
      if: obstacle_ahead(look_ahead, clearance / 2)
      seek:                # until it is passed, and there is no target
        target: past_silhouette(obstacle_ahead(look_ahead, clearance * 2), clearance)
        speed: cruise
    - name: strike
      if: time < tires_at and distance(nearest(boid)) < reach
      sequence:
        - emit: strike
        - set: {tires_at: time}
    - name: chase
      while: time < tires_at
      pursue: nearest(boid)
    - name: pick a moment
      if: time >= tires_at + rest and distance(nearest(boid)) < sight
      set: {tires_at: time + stamina}
    - name: soar
      meander: {speed: cruise}
