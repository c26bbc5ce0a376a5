agent: defender
doc: Paces round its own flag, and chases it anywhere.
extends: attacker.yaml
params: {help_within: 1000}
changes:
  - remove: escort
  - replace: attack
    with:
      name: defend
      sequence:
        - set:
            waypoint: random_point(ours.base, 100)
        - go_to: {target: waypoint, within: 15, speed: 0.6}
        - wait: 1s..2s
