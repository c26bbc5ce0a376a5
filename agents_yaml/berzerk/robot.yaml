agent: robot
doc: Walks at the player and fires along eight lines. It knows only the walls of the cells it is in.
uses: [steering, berzerk]
params:
  wall_margin: 0.85    # of a cell: it steps no closer than this to a wall that it knows
  aim: 4               # how far off a firing line the player's middle may be
remember:
  pace: 1 / max(1, 5 - room_number)    # 1/4, 1/3, 1/2, then full speed
body: {radius: 5, max_speed: 28, acceleration: inf, solid: false}
look: {shape: robot}

subtrees:
  step_if_clear:                       # rule 1: keep away from walls
    params: {way: [0, 0]}
    tree:
      while: cell_wall_gap(way) > wall_margin
      stride: {way: way, speed: pace}

tree:
  selector:
    - name: wake up
      while: room_time < max(robot_delay, 0.5)
      idle:
    - name: fire
      if: on_firing_line(nearest(player), aim)
      cooldown: robot_delay
      do:
        sequence:
          - shoot_at: nearest(player)
          - wait: 10 ticks
    - name: close in                   # in the player's cell it ignores walls
      while: same_cell(nearest(player))
      stride: {way: step_towards(nearest(player)), speed: pace}
    - name: head for player            # rule 2: diagonally, unless level with the player
      step_if_clear: step_towards(nearest(player))
    - name: follow wall                # rule 3: keep whichever half of that step is clear
      selector:
        - name: left or right
          step_if_clear: step_towards(nearest(player), x)
        - name: up or down
          step_if_clear: step_towards(nearest(player), y)
    - name: stand                      # rule 4: both halves are blocked
      allow: [dither]                  # it keeps level with the player, so it stops as often
      idle:
