agent: soldier
doc: Fires in bursts, reloads in cover, flanks a target that two others have, and retreats to a medic.
uses: [navigation, perception, combat]
params:
  range: 230
  clip: 8
  reload_time: 1.5
  hurt: 40                      # the health under which it retreats, while it has a medic
blackboard: {ammo: 8, spot: none}
remember:
  target: best(enemies, within=range, where=sees(it))
  medic: best(allies, where=it.variant == 'medic')
body: {radius: 9, max_speed: 85, max_health: 100, sight: 320, hearing: 300, forget_after: 4, collides: true}

subtrees:
  fire_once:
    params: {aim: none}
    tree:
      sequence:
        - shoot: {target: aim, damage: 14, speed: 450, spread: 10, reach: 400}
        - make_noise
        - set: {ammo: ammo - 1}
        - wait: random(0.3, 0.4)
  take_cover:
    tree:
      force_success:
        sequence:
          - set: {spot: "cover_from(target or last_known(enemies), 120)"}
          - {timeout: 3s, do: {go_to: spot}}

tree:
  selector:
    - name: retreat
      if: health < hurt
      while: medic and health < 80
      cooldown: 15s
      from: end
      do:
        timeout: 10s
        do:
          sequence:
            - take_cover
            - repeat: forever
              do:
                sequence:
                  - go_to: {target: medic, within: 35}
                  - selector: [{if: target and ammo > 0, fire_once: {aim: target}}, {wait: 0.4s}]

    - name: reload
      if: ammo == 0
      sequence: [take_cover, {wait: reload_time}, {set: {ammo: clip}}]

    - name: fire
      while: target
      slot: attack
      per: target
      max: 2
      do:
        parallel:
          - {repeat: forever, do: {face: {target: target, within: 0}}}
          - {repeat: forever, do: {fire_once: {aim: target}}}

    - name: flank
      if: target
      sequence:
        - set:
            spot: >-
              best(ring(target, 0.7 * range, 12), where=clear_line(it, target) and reachable(it),
              highest=distance_between(it, centre_of(allies)) - distance(it))
        - go_to: {target: spot, within: 15}

    - name: advance
      sequence:
        - set: {spot: "random_point(last_known(enemies) or nearest(enemies), 120)"}
        - {timeout: 4s, do: {go_to: {target: spot, within: 20}}}
