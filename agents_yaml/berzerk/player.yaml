agent: player
doc: Shoots what robots it can, and leaves by a door before Otto catches it.
uses: [steering, berzerk]
params:
  elbow_room: 3      # the gap to keep from all that kills
  foresight: 0.7     # seconds
  aim: 3
  reload: 1          # seconds
  nerve: 1           # it stays until Otto is due in this many seconds
  stride_time: 0.3   # seconds: it keeps to a step this long, if that stays safe
  slack: 9           # how far it may stray from the middle of its way
  dodges: [robot, robot_shot, otto]
blackboard: {step: [0, 0], step_until: 0, approach_until: 0}
remember:
  quarry: quarry or nearest(robot)    # it keeps to one until that is dead, so as not to dither
body: {radius: 5, max_speed: 42, acceleration: inf, solid: false}
look: {shape: humanoid, colour: "#7dff9b"}

subtrees:
  walk:                                 # holds each step for a while, so as not to zigzag
    params: {way: [0, 0]}
    tree:
      memory: false
      sequence:
        - name: choose a step
          selector:
            - check: time < step_until and gap_if(step, foresight, dodges) >= elbow_room
            - set:
                step: safe_step(way, elbow_room + 2, foresight, dodges)
                step_until: time + stride_time
        - selector: [stride: step, idle]

tree:
  selector:
    - name: dodge
      if: gap_if((0, 0), foresight, dodges) < elbow_room
      while: gap_if((0, 0), foresight, dodges) < elbow_room or time < step_until
      walk: route_step(nearest_door, slack)
    - name: shoot
      if: in_sights(robot, aim)
      cooldown: reload
      do:
        until: one
        parallel:
          - shoot_at: in_sights(robot, aim)
          - selector: [stride: step, idle]
    - name: leave
      while: not quarry or otto_due < nerve
      walk: route_step(nearest_door, slack)
    - name: hunt
      while: not in_sights(robot, aim)
      selector:                         # these two pull against each other, so each gets its turn
        - name: line up
          if: time >= approach_until
          while: >-
            (step_into_line(quarry)[0] or step_into_line(quarry)[1])
            and gap_if(step_into_line(quarry), foresight, dodges) >= elbow_room
          walk: step_into_line(quarry)
        - name: approach
          on_enter: {set: {approach_until: time + 0.6}}
          walk: route_step(quarry, slack)
    - name: hold still
      on_enter: {set: {step: [0, 0], step_until: time + stride_time}}
      idle:
