agent: player
doc: Shoots what robots it can, and leaves by a door before Otto catches it.
uses: [steering, berzerk]
params:
  elbow_room: 3      # the gap to keep from all that kills
  foresight: 0.7     # seconds
  aim: 3
  reload: 1          # seconds
  nerve: 1           # it stays until Otto is due in this many seconds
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
      while: not nearest(robot) or otto_due < nerve
      stride: safe_step(route_step(nearest_door), elbow_room, foresight)
    - name: line up
      while: can_see(nearest(robot))
      step_if_safe: step_into_line(nearest(robot))
    - name: hunt
      while: not can_see(nearest(robot))
      step_if_safe: route_step(nearest(robot))
    - name: hold still
      idle:
