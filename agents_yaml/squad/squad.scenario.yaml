scenario: squad
doc: Two teams of five fight among crates until one is gone. Both are made from soldier.yaml.
rate: 30
map:
  tile: 32
  plan: |
    ############################
    #..........................#
    #.....##............##.....#
    #..r..#....######....#..b..#
    #..........................#
    #.......#..........#.......#
    #..r.#..#...#..#...#..#.b..#
    #....#................#....#
    #.m..#.......##.......#..n.#
    #....#................#....#
    #..r.#..#...#..#...#..#.P..#
    #.......#..........#.......#
    #..........................#
    #..r..#....######....#..b..#
    #.....##............##.....#
    #..........................#
    ############################
  legend:
    r: {agent: soldier.yaml, heading: 0, think_every: 3, body: {team: red}}
    m: {agent: medic.yaml, heading: 0, think_every: 3, body: {team: red}}
    b: {agent: soldier.yaml, heading: 180, think_every: 3, body: {team: blue}}
    n: {agent: medic.yaml, heading: 180, think_every: 3, body: {team: blue}}
    P: {agent: captain.yaml, heading: 180, think_every: 3, body: {team: blue}}
end:
  when: count(soldier, where=it.team == 'red') == 0 or count(soldier, where=it.team == 'blue') == 0
  after: 300s
