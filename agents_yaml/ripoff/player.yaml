agent: player
doc: Drives out to meet the tanks. It goes for a thief first, unless another is in front of it.
uses: [steering, ripoff]
params:
  elbow_room: 60
  sight: 380
  gun_range: 230
  aim: 12        # degrees
remember:
  target: >-
    nearest(tank) if distance(nearest(tank)) < gun_range and abs(bearing(nearest(tank))) < 3 * aim
    else distance(nearest_thief) < sight and nearest_thief or nearest(tank)
body: {radius: 11, max_speed: 85, turn_rate: 130, reload: 2}
look: {shape: turret, colour: "#7dff9b"}

tree:
  selector:
    - name: keep clear
      if: distance(nearest(player)) < elbow_room
      while: distance(nearest(player)) < elbow_room + 20
      flee: nearest(player)
    - name: shoot
      if: distance(target) < gun_range and abs(bearing(target)) < aim
      while: distance(target) < gun_range + 20 and abs(bearing(target)) < 3 * aim
      parallel:
        - seek: target
        - fire_shots
    - name: lie in wait    # for a tank that circles it; two that turn after each other never meet
      if: distance(target) < 60
      cooldown: 5s
      from: start
      do: {for: 2s, do: idle}
    - name: chase
      if: distance(target) < sight
      while: distance(target) < sight + 50
      seek: target
    - name: go home
      arrive: start_point
