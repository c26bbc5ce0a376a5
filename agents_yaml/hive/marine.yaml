agent: marine
doc: Fights through the cave to the queen, and walks back out while she is dead.
uses: [steering, hive]
params:
  gun_range: 150
  too_close: 60
  elbow_room: 30
  patience: 4          # seconds
remember:              # the queen comes first, and is big enough to hit from farther off
  target: nearest_exposed(queen, 1.7 * gun_range) or nearest_exposed(alien, gun_range)
body: {radius: 12, max_speed: 60, jump_speed: 260, respawn_time: 4, clings: true, upright: true}
look: {shape: trooper, colour: "#7dff9b"}

subtrees:
  fire_a_burst:        # timed, so that he does not stop and start between two targets
    children: [footwork]
    tree:
      for: 0.6s
      do:
        parallel:
          - selector: [gun_down: target, idle]
          - selector: [footwork, idle]
          - jostle: {gap: elbow_room, jitter: 0}

tree:
  selector:
    - name: give ground
      if: distance(target) < too_close
      fire_a_burst:
        footwork: {crawl_away: {target: target, speed: 0.5}}
    - name: open fire
      if: target
      fire_a_burst:
        footwork:
          while: distance(nearest(queen)) > gun_range
          crawl: nearest(queen)
    - name: jump free
      if: stuck_time > patience
      jump: {target: crawl_goal, lift: 0.6}
    - name: advance
      parallel:
        - crawl: nearest(queen)
        - jostle: {gap: elbow_room, jitter: 0}
    - name: withdraw
      while: distance(birthplace) > 3 * elbow_room    # he was born in mid-air
      crawl: birthplace
    - name: stand guard
      idle:
