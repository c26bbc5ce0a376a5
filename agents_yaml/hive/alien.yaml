agent: alien
doc: Runs from marines until it has company, then leaps, bites and runs again.
uses: [steering, hive, controls]
params:
  fellow_radius: 90
  timid_group: 5       # a group of this many, or fewer, runs
  nerve: 4             # seconds for which it stays bold after its group has scattered
  wary_range: 200      # a timid one runs from a marine this near, and else looks for company
  drowsy_range: 300    # farther off it keeps still, or it would crawl in and out of sleep
  gap: 16              # from the alien ahead
  jump_range: 110
  reach: 24
  damage: 8
  reload: 1.5          # seconds, for both jump and bite
  patience: 1.5        # seconds
blackboard: {bold_until: -1, friend: none}
shared:
  rally: none          # where the queen wants the hive
remember:
  range: distance(nearest(marine))
  group: 1 + count(alien, fellow_radius, timid_group)   # it stops counting once it is bold
  bold_until: time + nerve if group > timid_group else bold_until
  pace: clamp((room_ahead(alien) - gap) / 4, 0.05, 1)   # it queues, and does not climb over
body: {radius: 6, max_speed: 60..85, max_health: 10, clings: true}
look: {shape: bug}

subtrees:
  crawl_to:
    params: {goal: }
    tree:
      parallel: [crawl: {target: goal, speed: pace}, jostle: {gap: gap, jitter: 0.3 * pace}]
  run_away:
    tree:
      parallel:
        - crawl_away: {target: nearest(marine), speed: pace}
        - jostle: {gap: gap, jitter: 0.3 * pace}

tree:
  selector:
    - name: take hold
      if: adrift
      snap_to_surface: {rays: 27}
    - name: hit and run
      if: range < reach
      sequence:
        - name: bite
          maul: {target: nearest(marine), damage: damage}
        - name: retreat
          for: reload
          do: run_away
    - name: fly
      while: airborne
      idle:
    - name: played                     # the keys crawl, and fire leaps at the nearest marine
      while: piloted
      selector:
        - {if: fire_held, cooldown: reload, do: {jump: nearest(marine)}}
        - {while: key_direction.x or key_direction.y, crawl: self.position + 100 * key_direction}
        - idle
    - name: jump free
      if: stuck_time > patience
      jump: {target: crawl_goal, lift: 0.5}
    - name: flee
      if: range < wary_range
      while: time > bold_until and not shared.rally and range < wary_range + 40
      run_away:
    - name: seek company
      if: range <= drowsy_range - 30
      while: time > bold_until and not shared.rally and range <= drowsy_range
      sequence:
        - set:
            friend: >-
              best(alien, within=3 * fellow_radius, where=distance(it) > fellow_radius
              and distance_between(it, nearest(marine)) > range)
        - for: 2s
          do: {selector: [crawl_to: friend, run_away]}
    - name: pounce
      if: range < jump_range
      cooldown: reload
      do: {jump: nearest(marine)}
    - name: rally
      if: range <= drowsy_range - 30
      while: shared.rally and range <= drowsy_range
      crawl_to: shared.rally
    - name: charge
      if: range <= drowsy_range - 30
      while: time <= bold_until and range <= drowsy_range
      crawl_to: nearest(marine)
    - name: lurk
      jostle: {gap: gap, jitter: 0}
