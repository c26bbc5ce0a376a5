scenario: village
doc: Five villagers cut wood by day and sit by the fire in the evening. There are only four beds.
rate: 20
map:
  tile: 32
  plan: |
    ......................
    .#####..#####.....T.T.
    .#B.B#..#B.B#....T....
    .#...#..#...#......T..
    .##D##..##D##....T..T.
    ......................
    ...v.v..v.v.v......T..
    ......................
    ......F......S........
    ......................
  legend:
    v: villager.yaml
    D: door
    B: {kind: bed, body: {radius: 13}, look: {shape: square, colour: slateblue}, heading: 0}
    T: {kind: tree, blackboard: {wood: 6}, body: {radius: 10}, look: {shape: hexagon, colour: green}}
    S: {kind: store, blackboard: {wood: 0}, body: {radius: 14}, look: {shape: square, colour: peru}, heading: 0}
    F: {kind: fire, place: fire, look: {shape: triangle, colour: orange}, heading: 270}
end:
  after: 5min
  when: count(store, where=it.wood >= 40) > 0
never:
  - villager: in_bed and count(villager, where=it.in_bed and it.my_bed == my_bed) > 0
