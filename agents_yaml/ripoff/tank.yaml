agent: tank
doc: Steals canisters and tows them off the screen.
uses: [steering, ripoff]
params:
  avoid_radius: 30
  attack_radius: 140
  grab_radius: 45
  hitch_range: 22
  orbit_radius: 0    # with 0 it drives straight at a player
body: {radius: 10, max_speed: 120, turn_rate: 150, keeps_right: true}
look: {shape: wedge}

tree:
  selector:
    - name: avoid              # it starts in time to turn, and ends only when well clear
      if: >-
        distance(nearest(tank), ahead=0.4) < avoid_radius
        and distance(nearest(tank)) < avoid_radius + 45
      while: distance(nearest(tank)) < avoid_radius + 60
      flee: nearest(tank)
    - name: attack
      while: not towing and (distance(nearest(player)) < attack_radius or spare and nearest(player))
      parallel:
        - seek: {target: nearest(player), orbit: orbit_radius}
        - fire_beam: {save_for: nearest(player)}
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
