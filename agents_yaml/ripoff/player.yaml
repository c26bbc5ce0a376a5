agent: player
doc: Circles the canisters, and goes for the tanks that it sees, thieves first.
uses: [steering, ripoff]
params:
  elbow_room: 60
  sight: 200
  gun_range: 120
  aim: 12            # degrees
  thief_first: 120   # a thief counts as this much nearer
  beat: 120          # the radius of its patrol
remember:
  # The 30 keeps it to one target, of two that are about as near.
  target: >-
    best(tank, within=sight + 30, where=distance(it) < sight or it == target,
    lowest=distance(it) - (thief_first if it.towing else 0) - (30 if it == target else 0))
  in_line: >-
    best(tank, within=gun_range, where=abs(bearing(it)) < aim * (3 if it == in_line else 1))
body: {radius: 11, max_speed: 85, turn_rate: 130, reload: 2}
look: {shape: turret, colour: "#7dff9b"}

tree:
  selector:
    - name: keep clear
      if: passing_distance(nearest(player), 0.4) < 0.7 * elbow_room
      while: passing_distance(nearest(player), 0.8) < elbow_room
      flee: nearest(player)
    - name: shoot
      while: in_line
      parallel:
        - seek: in_line
        - fire_shots
    - name: chase
      pursue: {target: target, look_ahead: 0.3}
    - name: patrol
      seek: {target: "tangent_to(centre_of(canister), beat)", speed: 0.7}
    - name: go home
      arrive: start_point
