agent: alien
doc: Runs from marines until it has company, then leaps, bites and runs again.
uses: [steering, hive, controls]
params:
  fellow_radius: 90
  timid_group: 5       # a group of this many, or fewer, runs
  nerve_time: 4        # seconds for which it stays bold after its group has thinned
  wary_range: 170      # a timid one runs from a marine this near, and else looks for company
  jump_range: 110
  reach: 24
  damage: 8
  reload: 1.5          # seconds, for both jump and bite
  patience: 1.5        # seconds
blackboard: {bold_until: -1}
shared:
  rally: none          # where the queen wants the hive
remember:
  range: distance(nearest(marine))
  group: 1 + count(alien, fellow_radius, timid_group)   # it stops counting once it is bold
  bold_until: time + nerve_time if group > timid_group else bold_until
body:
  radius: 6
  max_speed: 60..85
  max_health: 10
  clings: true
  surface_gap: 15
  roost_tiles: oQ      # asleep, it drifts to any chamber of the map, the queen's included
  call_earshot: 380    # and obeys her call only from this near, or the cave would empty
look: {shape: bug}

subtrees:
  join_fellows:        # makes for the nearest alien that is outside its group and out of danger
    blackboard: {fellow: none}
    tree:
      sequence:
        - set:
            fellow: >-
              best(alien, within=3 * fellow_radius, where=distance(it) > fellow_radius
              and distance_between(it, nearest(marine)) > wary_range)
        - check: fellow
        - for: 2s      # even if that one is shot, or it would dither between this and fleeing
          do: {parallel: [selector: [crawl: fellow, idle], jostle]}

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
          do: {parallel: [crawl_away: nearest(marine), jostle]}
    - name: fly
      while: airborne
      idle:
    - name: played     # the keys crawl, and fire leaps
      while: piloted
      selector:
        - if: fire_held
          cooldown: reload
          do:
            jump: position_of(nearest(marine)) if range < jump_range else self.position + key_direction
        - crawl_by_keys
    - name: jump free
      if: stuck_time > patience
      jump: {target: crawl_goal, lift: 0.5}
    - name: seek company
      if: range > wary_range
      while: time > bold_until and not shared.rally and range > jump_range
      join_fellows:
    - name: flee
      while: time > bold_until and not shared.rally
      parallel: [crawl_away: nearest(marine), jostle]
    - name: pounce
      if: range < jump_range
      cooldown: reload
      do: {jump: nearest(marine)}
    - name: rally
      while: shared.rally
      parallel: [crawl: shared.rally, jostle]
    - name: charge
      parallel: [crawl: nearest(marine), jostle]
    - name: lurk
      jostle:
