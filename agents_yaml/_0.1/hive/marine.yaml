agent: marine
doc: Fights through the cave to the queen, and walks back out while she is dead.
uses: [steering, hive]
params:
  gun_range: 150
  too_close: 60
  elbow_room: 30
  patience: 4          # seconds
remember:
  target: nearest_exposed(alien, gun_range) or nearest_exposed(queen, gun_range)
body: {radius: 12, max_speed: 60, jump_speed: 260, respawn_time: 4, clings: true, upright: true}
look: {shape: trooper, colour: "#7dff9b"}

tree:
  selector:
    - name: give ground
      while: distance(target) < too_close
      parallel:
        - gun_down: target
        - crawl_away: {target: target, speed: 0.5}
    - name: open fire
      parallel:
        - gun_down: target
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
