agent: player
doc: Guards the canisters, and goes for a tank that is towing one before any other.
uses: [steering, ripoff]
params:
  elbow_room: 60
  sight: 140
  gun_range: 120
  aim: 12        # degrees
remember:
  target: nearest_thief or nearest(tank)
body: {radius: 11, max_speed: 85, turn_rate: 130, reload: 1.3}
look: {shape: turret, colour: "#7dff9b"}

tree:
  selector:
    - name: keep clear
      while: distance(nearest(player)) < elbow_room
      flee: nearest(player)
    - name: shoot
      while: distance(target) < gun_range and abs(bearing(target)) < aim
      parallel:
        - seek: target
        - fire_shots
    - name: chase
      while: distance(target) < sight
      seek: target
    - name: go home
      arrive: start_point
