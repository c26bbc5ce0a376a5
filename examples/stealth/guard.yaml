agent: guard
doc: Walks a route, looks into noises, and chases the thief on sight.
uses: [./guard_leaves.py]
params:
  view_range: 190
  walk_speed: 60
  run_speed: 125
  patience: 6           # seconds without a sign of the thief before giving up
blackboard:
  post: 0               # the place on its route that it is walking to
  clue: none            # where it last saw or heard the thief
  clue_time: 0
shared:
  alarms: 0             # how many all the guards have raised
remember:
  seen: sees_thief(view_range)
  clue: thief_position if seen else clue
  clue_time: time if seen else clue_time
handlers:
  - {on: noise, set: {clue: message.position, clue_time: time}}

tree:
  selector:
    - name: chase
      while: seen
      parallel:
        - go_to: {place: clue, speed: run_speed}
        - name: raise the alarm
          sequence:
            - wait: 0.5s          # the player's chance to duck out of sight
            - add: {shared.alarms: 1}
            - repeat: forever
              do:
                sequence:
                  - send: {message: alarm, to: guard, value: clue}
                  - wait: 1s
    - name: investigate
      while: clue and time - clue_time < patience
      sequence:
        - go_to: {place: clue, speed: run_speed if shared.alarms else walk_speed}
        - look_around: 120
    - name: give up
      if: clue
      sequence:
        - set: {clue: none}
        - emit: gave_up
        - wait: 1s
    - name: answer the alarm
      on: alarm
      restart: true
      slot: backup
      max: 1
      do:
        sequence:
          - go_to: {place: message.value, speed: run_speed}
          - look_around: 120
    - name: patrol
      sequence:
        - go_to: {place: "self.route[post]", speed: walk_speed}
        - look_around
        - set: {post: (post + 1) % len(self.route)}
