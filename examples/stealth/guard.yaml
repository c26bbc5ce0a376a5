agent: guard
doc: Walks a route, looks into noises, and chases the thief on sight.
uses: [./guard_leaves.py]
params:
  view_range: 190
  earshot: 170
  walk_speed: 60
  run_speed: 125
  patience: 6           # seconds without a sign of the thief before giving up
blackboard:
  post: 0               # the place on its route that it is walking to
  clue: none            # where it last saw or heard the thief
  clue_time: 0
shared:
  alarm: none           # where any guard last saw the thief
remember:
  noticed: sees_thief(view_range) or hears_thief(earshot)
  clue: thief_position if noticed else clue
  clue_time: time if noticed else clue_time

tree:
  selector:
    - name: chase
      while: sees_thief(view_range)
      parallel:
        - go_to: {place: clue, speed: run_speed}
        - name: raise the alarm
          sequence:
            - wait: 0.5s          # the player's chance to duck out of sight
            - emit: alarm
            - repeat: forever
              do: {set: {shared.alarm: clue}}
    - name: investigate
      while: clue and time - clue_time < patience
      sequence:
        - go_to: {place: clue, speed: run_speed if shared.alarm else walk_speed}
        - look_around: 120
    - name: give up
      if: clue
      sequence:
        - set: {clue: none, shared.alarm: none}
        - emit: gave_up
        - wait: 1s
    - name: answer the alarm
      while: shared.alarm
      sequence:
        - go_to: {place: shared.alarm, speed: run_speed}
        - look_around: 120
    - name: patrol
      sequence:
        - go_to: {place: "self.route[post]", speed: walk_speed}
        - look_around
        - set: {post: (post + 1) % len(self.route)}
