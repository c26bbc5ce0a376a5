agent: player
doc: Shoots what robots it can, and leaves by a door before Otto catches it.
uses: [steering, berzerk]
params:
  elbow_room: 3      # the gap to keep from all that kills
  foresight: 0.7     # seconds
  aim: 3
  reload: 1          # seconds
  nerve: 1           # it stays until Otto is due in this many seconds
remember:
  quarry: quarry or nearest(robot)    # it keeps to one until that is dead, so as not to dither
body: {radius: 5, max_speed: 42, acceleration: inf, solid: false}
look: {shape: humanoid, colour: "#7dff9b"}

subtrees:
  step_if_safe:
    params: {way: [0, 0]}
    tree:
      while: gap_if(way, foresight) >= elbow_room
      stride: way

tree:
  selector:
    - name: dodge
      while: gap_if((0, 0), foresight) < elbow_room
      stride: safe_step(route_step(nearest_door), elbow_room, foresight)
    - name: shoot
      if: in_sights(robot, aim)
      cooldown: reload
      do:
        shoot_at: in_sights(robot, aim)
    - name: leave
      while: not quarry or otto_due < nerve
      stride: safe_step(route_step(nearest_door), elbow_room, foresight)
    - name: hunt
      while: not in_sights(robot, aim)
      memory: true                    # these two pull against each other, so each gets its turn
      selector:
        - name: line up
          step_if_safe: step_into_line(quarry)
        - name: approach
          for: 0.6s
          do:
            step_if_safe: route_step(quarry)
    - name: hold still
      idle:
