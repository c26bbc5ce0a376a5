agent: tank
doc: Steals canisters and tows them off the screen.
uses: [steering, ripoff]
params:
  avoid_radius: 30
  attack_radius: 140
  grab_radius: 45
  hitch_range: 22
  berth: 0      # it aims this far to the side of a player
blackboard: {shy_until: 0}
remember:
  gap: passing_distance(nearest(tank), 0 if claimed else 0.5)
  shy_until: time + 0.2 if gap < avoid_radius * (1.5 if time < shy_until else 1) else shy_until
  range: distance(nearest(player))
body: {radius: 10, max_speed: 120, turn_rate: 150}
look: {shape: wedge}

tree:
  selector:
    - name: avoid
      if: gap < avoid_radius
      while: time < shy_until
      flee: nearest(tank)
    - name: attack
      if: not towing and (distance(nearest(player)) < attack_radius or spare and nearest(player))
      while: range < attack_radius + 30 or spare
      parallel:
        - seek: tangent_to(nearest(player), berth)
        - fire_beam: range < self.beam_range + 12
    - name: grab nearby canister
      if: not towing and distance(nearest_free_canister) < grab_radius
      sequence:
        - claim: nearest_free_canister
        - until: one
          parallel:
            - keep_claim       # the claim lapses if this branch is interrupted
            - sequence:
                - arrive: {target: assigned, within: hitch_range}
                - stop
                - face_away: assigned
                - hitch: {exit: random(360)}
    - name: seek assigned
      while: not towing
      arrive: assigned
    - name: exit
      seek: exit_point
