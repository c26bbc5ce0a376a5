agent: marine
doc: Fights through the cave to the queen, shoots her before all else, and walks back out while she is dead.
uses: [steering, hive]
params:
  gun_range: 150
  too_close: 60
  elbow_room: 30
  patience: 4          # seconds
blackboard: {saw_target_at: -1, crowded_at: -1}
remember:
  target: nearest_exposed(queen, gun_range) or nearest_exposed(alien, gun_range)
  saw_target_at: time if target else saw_target_at
  crowded_at: time if distance(target) < too_close else crowded_at
body: {radius: 12, max_speed: 60, jump_speed: 260, respawn_time: 4, clings: true, upright: true}
look: {shape: trooper, colour: "#7dff9b"}

tree:
  selector:
    - name: give ground
      while: time - crowded_at < 0.3
      parallel:
        - selector: [gun_down: target, idle]
        - selector: [crawl_away: {target: target, speed: 0.5}, idle]
    - name: open fire
      while: time - saw_target_at < 0.6    # so that he does not stop and start between two
      parallel:
        - selector: [gun_down: target, idle]
        - name: press on
          selector:
            - if: distance(nearest(queen)) > gun_range
              while: distance(nearest(queen)) > gun_range - 40
              crawl: nearest(queen)
            - idle
        - jostle: {gap: elbow_room, jitter: 0}
    - name: jump free
      if: stuck_time > patience
      jump: {target: crawl_goal, lift: 0.6}
    - name: advance
      parallel:
        - crawl: nearest(queen)
        - jostle: {gap: elbow_room, jitter: 0}
    - name: withdraw
      while: distance(birthplace) > elbow_room
      crawl: birthplace
    - name: stand guard
      idle:
