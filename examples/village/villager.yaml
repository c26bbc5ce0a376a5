agent: villager
uses: [navigation]
params:
  day_length: 48s
  first_hour: 7
  chop_time: 2s
blackboard: {my_bed: none, my_tree: none, load: 0, in_bed: false}
remember:
  hour: (first_hour + 24 * time / day_length) % 24
  is_night: hour >= 22 or hour < 6
body: {radius: 8, collides: true, opens_doors: true}

subtrees:
  claim:
    doc: >
      Picks a free one of a list, writes it to a key, and has it alone while `use` runs.
      A slot is granted a tick after it is asked for, so `retry` asks twice for the same one.
    params: {among: , key: }
    children: [use]
    tree:
      sequence:
        - set:
            key: best(among, where=holders(claim, it) == 0, lowest=distance(it) * random(1, 2))
        - if: key
          retry: 2
          do: {slot: claim, per: key, max: 1, do: use}

tree:
  selector:
    - name: deliver
      while: load > 0
      sequence:
        - go_to: {target: nearest(store), within: 25}
        - add: {to: nearest(store), wood: load}
        - set: {load: 0}
        - emit: delivered
    - name: sleep
      while: is_night
      claim:
        among: select(bed)
        key: my_bed
        use:
          sequence:
            - go_to: my_bed
            - on_enter: {set: {in_bed: true}}
              on_exit: {set: {in_bed: false}}
              idle:
    - name: cut wood
      while: 7 <= hour < 18
      claim:
        among: select(tree, where=it.wood > 0)
        key: my_tree
        use:
          sequence:
            - go_to: {target: my_tree, within: 20}
            - wait: chop_time
            - add: {to: my_tree, wood: -1}
            - set: {load: 1}
    - name: sit by the fire
      go_to: {target: places.fire, within: 45}
