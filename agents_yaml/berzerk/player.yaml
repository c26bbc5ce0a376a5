agent: player
doc: Shoots what robots it can, and leaves by a door before Otto catches it.
uses: [steering, berzerk]
params:
  elbow_room: 3      # the gap to keep from all that kills
  foresight: 0.7     # seconds
  aim: 3
  reload: 1          # seconds
  nerve: 1           # it stays until Otto is due in this many seconds
  dodged_kinds: [robot, robot_shot, otto]
  step_time: 0.3     # seconds for which it keeps to a step
  reflex_time: 0.12  # or only this long, if the step turns out unsafe
  lane_slack: 9      # how far it may stray from the middle of its way
blackboard: {held_step: [0, 0], held_since: -inf, approach_until: 0, still_until: 0}
remember:
  quarry: quarry or nearest(robot)    # it keeps to one until that is dead, so as not to dither
body: {radius: 5, max_speed: 42, acceleration: inf, solid: false}
look: {shape: humanoid, colour: "#7dff9b"}

subtrees:
  walk_steadily:     # a step chosen anew on each tick would zigzag
    params: {way: [0, 0]}
    tree:
      memory: false
      sequence:
        - selector:
            - check: time < held_since + reflex_time
            - check: >-
                time < held_since + step_time
                and gap_if(held_step, foresight, dodged_kinds) >= elbow_room
            - set:
                held_step: safe_step(way, elbow_room + 2, foresight, dodged_kinds)
                held_since: time
        - selector: [stride: held_step, idle]
  step_if_safe:
    params: {way: [0, 0]}
    tree:
      while: (way[0] or way[1]) and gap_if(way, foresight, dodged_kinds) >= elbow_room
      walk_steadily: way

tree:
  selector:
    - name: dodge
      if: gap_if((0, 0), foresight, dodged_kinds) < elbow_room
      while: time < held_since + step_time or gap_if((0, 0), foresight, dodged_kinds) < elbow_room
      walk_steadily: route_step(nearest_door, lane_slack)
    - name: shoot
      if: in_sights(robot, aim)
      cooldown: reload
      do:
        on_enter: {set: {held_step: [0, 0], held_since: time}}    # it stands to fire
        shoot_at: in_sights(robot, aim)
    - name: leave
      while: not quarry or otto_due < nerve
      walk_steadily: route_step(nearest_door, lane_slack)
    - name: hunt
      if: time >= still_until
      while: not in_sights(robot, aim)
      selector:                       # these two pull against each other, so each gets its turn
        - name: line up
          if: time >= approach_until
          step_if_safe: step_into_line(quarry)
        - name: approach
          on_enter: {set: {approach_until: time + 0.6}}
          step_if_safe: route_step(quarry, lane_slack)
    - name: hold still
      on_enter: {set: {still_until: time + step_time}}
      walk_steadily: [0, 0]
