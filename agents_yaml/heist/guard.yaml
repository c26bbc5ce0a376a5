agent: guard
doc: Patrols, looks into noises, raises the alarm on seeing a thief, and searches where it lost one.
uses: [navigation, perception, combat]
params:
  route: [[100, 100]]           # the level gives each guard its own
  shout: 450                    # how far its alarm carries
  reaction: 0.5                 # seconds from seeing a thief to giving chase
blackboard: {clue: none, hurry: false, spot: none}
remember:
  quarry: seen(thief)
body:
  {radius: 10, max_speed: 105, sight: 170, lose_sight: 260, view: 90, hearing: 160,
   forget_after: 6, collides: true, opens_doors: true}
handlers:
  - {on: alarm, set: {clue: message.value, hurry: true}}
  - {on: noise, set: {clue: message.position}}

tree:
  selector:
    - name: chase
      if: quarry
      while: time_since_sensed(thief) < 1.5 and reachable(last_known(thief))
      on_exit: {set: {clue: last_known(thief), hurry: true}}
      sequence:
        - {name: double take, wait: 0 if hurry else reaction}
        - name: raise the alarm
          send: {message: alarm, to: guard, within: shout, value: last_known(thief)}
        - repeat: forever
          do:
            selector:
              - {name: club, sequence: [{strike: {target: quarry, damage: 1, reach: 24}}, {wait: 0.7s}]}
              - {name: run, go_to: last_known(thief)}

    - name: search
      while: clue
      sequence:
        - force_success: {go_to: {target: clue, within: 40, speed: 1 if hurry else 0.6}}
        - look_around
        - repeat: 2 if hurry else 1
          do:
            sequence:
              - set: {spot: "random_point(clue, 120)"}
              - force_success: {go_to: {target: spot, within: 20, speed: 0.6}}
              - look_around: {arc: 140}
        - set: {clue: none, hurry: false}

    - name: patrol
      sequence:
        - force_success:
            timeout: random(4, 12)
            do: {patrol: {path: route, speed: 0.45, within: 12}}
        - look_around: {arc: 120, speed: 120}
