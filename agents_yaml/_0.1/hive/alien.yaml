agent: alien
doc: Runs from marines until it has company, then leaps, bites and runs again.
uses: [steering, hive]
params:
  fellow_radius: 90
  timid_group: 5       # a group of this many, or fewer, runs
  jump_range: 110
  reach: 24
  damage: 8
  reload: 1.5          # seconds, for both jump and bite
  patience: 1.5        # seconds
shared:
  rally: none          # where the queen wants the hive
remember:
  range: distance(nearest(marine))
  group: 1 + count(alien, fellow_radius, timid_group)   # it stops counting once it is bold
body: {radius: 6, max_speed: 60..85, max_health: 10, clings: true}
look: {shape: bug}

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
    - name: jump free
      if: stuck_time > patience
      jump: {target: crawl_goal, lift: 0.5}
    - name: flee
      while: group <= timid_group and not shared.rally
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
