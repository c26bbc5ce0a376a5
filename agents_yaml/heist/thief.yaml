agent: thief
doc: Sneaks to the jewel and out again, hides from guards, and runs when one is after it.
uses: [navigation, perception, combat, controls]
params:
  wary: 230                     # it hides from a guard this near who is turned its way
  sneak: 0.5                    # the share of its speed at which it makes no noise
  picking: 3                    # seconds to pick a lock
blackboard: {has_jewel: false, spot: none}
remember:
  hunter: best(guard, within=220, where=it.branch == 'chase')
  watcher: best(guard, within=wary, where=sees(it) and abs(bearing_from(it)) < 80)
  locked_door: best(door, where=it.locked)
body:
  {radius: 8, max_speed: 115, acceleration: 700, max_health: 2, sight: 300, hearing: 0,
   collides: true, opens_doors: true}
look: {shape: triangle, colour: white}

subtrees:
  noisily:
    doc: Its footsteps can be heard while it does something.
    children: [deed]
    tree:
      parallel: [deed, {repeat: forever, do: {sequence: [{make_noise: 0.7}, {wait: 0.5s}]}}]
      until: one
  pick_lock:
    tree:
      if: distance(locked_door) < 36
      sequence: [{wait: picking}, {unlock: locked_door}, {make_noise: 1.5}]

tree:
  selector:
    - {name: escape, if: has_jewel and distance(places.exit) < 20, emit: escaped}
    - name: steal
      if: distance(nearest(jewel)) < 20
      sequence: [{despawn: nearest(jewel)}, {set: {has_jewel: true}}, {make_noise: 2.5}, {emit: stolen}]

    - name: played                # the fire key picks a lock, or else runs
      while: piloted
      selector:
        - {while: fire_held, pick_lock: }
        - {while: fire_held, noisily: {deed: move_by_keys}}
        - move_by_keys: sneak

    - name: run
      if: hunter
      sequence:
        - set:
            spot: >-
              places.exit if has_jewel else best(ring(self.position, 300, 12), where=reachable(it),
              highest=distance_between(it, hunter) - path_distance(it) / 2)
        - noisily: {deed: {go_to: spot}}

    - name: hide
      if: watcher
      sequence:
        - set: {spot: "cover_from(watcher, 160)"}
        - go_to: {target: spot, speed: sneak}
        - wait: random(1, 3)

    - {name: get out, while: has_jewel, go_to: {target: places.exit, speed: sneak}}
    - name: break in
      while: locked_door
      sequence: [{go_to: {target: locked_door, within: 30, speed: sneak}}, pick_lock]
    - {name: close in, go_to: {target: nearest(jewel), speed: sneak}}
