agent: captain
doc: A soldier whom a person can take over. The fire key shoots at the nearest enemy in sight.
extends: soldier.yaml
uses: [controls]
look: {shape: diamond}
changes:
  - before: retreat
    add:
      name: played
      while: piloted
      parallel:
        - move_by_keys
        - repeat: forever
          do:
            selector:
              - {if: ammo == 0, sequence: [{wait: reload_time}, {set: {ammo: clip}}]}
              - {if: fire_held, fire_once: {aim: target or ahead(100)}}
              - succeed
