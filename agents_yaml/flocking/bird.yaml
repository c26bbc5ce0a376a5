agent: bird
doc: Flies a circuit through the force fields that surround each obstacle and each other bird.
uses: [steering, flocking]
params:
  circuit: [[170, 150], [830, 150], [830, 600], [170, 600]]
  obstacle_field: 85     # how far each field reaches
  bird_field: 22
body:
  radius: 5
  min_speed: 50
  max_speed: 120
  acceleration: 320
  turn_smoothing: 0.35
  solid: false
look: {colour: "#5cd0ff"}

tree:
  parallel:
    - name: obstacles push
      feel_fields: {kind: obstacle, reach: obstacle_field, weight: 3}
    - name: birds push
      feel_fields: {kind: bird, reach: bird_field, weight: 0.3}
    - name: the circuit pulls
      follow_path: {path: circuit, loop: true, within: 110}
