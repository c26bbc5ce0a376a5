agent: follower
doc: Chases the leader, then matches its velocity. Mass and turning set its path apart.
uses: [steering, flocking]
params:
  near: 85
  far: 115
  spacing: 20
body:
  min_speed: 40
  max_speed: 125
  acceleration: 90
  mass: 0.6..3          # drawn for each follower
  turn_rate: 35..140
  turn_smoothing: 0.35

tree:
  selector:
    - name: chase
      if: distance(nearest(leader)) > far
      while: distance(nearest(leader)) > near
      seek: nearest(leader)
    - name: match
      parallel:
        - match_velocity: nearest(leader)
        - separate: {gap: spacing, weight: 0.3}
