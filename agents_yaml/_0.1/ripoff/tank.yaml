agent: tank
doc: Steals canisters and tows them off the screen.
uses: [steering, ripoff]
params:
  avoid_radius: 30
  attack_radius: 140
  grab_radius: 45
  hitch_range: 22
body: {radius: 10, max_speed: 120, turn_rate: 150}
look: {shape: wedge}

tree:
  selector:
    - name: avoid
      while: distance(nearest(tank)) < avoid_radius
      flee: nearest(tank)
    - name: attack
      while: not towing and (distance(nearest(player)) < attack_radius or spare and nearest(player))
      parallel:
        - seek: nearest(player)
        - fire_beam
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
                - hitch
    - name: seek assigned
      while: not towing
      arrive: assigned
    - name: exit
      seek: exit_point
