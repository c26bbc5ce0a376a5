scenario: capture_the_flag
doc: Red and blue each have two attackers and a defender. The first team to three captures wins.
rate: 30
map:
  tile: 40
  plan: |
    ...................
    .r.......#.......b.
    .........#.........
    ....#....#....#....
    ....#.........#....
    .Rd.#.........#.eB.
    ....#.........#....
    ....#....#....#....
    .........#.........
    .r.......#.......b.
    ...................
  legend:
    R: {agent: flag.yaml, blackboard: {side: red}, look: {colour: tomato}, heading: 0, place: red_base}
    B: {agent: flag.yaml, blackboard: {side: blue}, look: {colour: dodgerblue}, heading: 0, place: blue_base}
    r: {agent: attacker.yaml, body: {team: red}}
    b: {agent: attacker.yaml, body: {team: blue}}
    d: {agent: defender.yaml, body: {team: red}}
    e: {agent: defender.yaml, body: {team: blue}}
shared: {red: 0, blue: 0}
end:
  after: 5min
  when: max(shared.red, shared.blue) >= 3
never:
  - flag: carrier and carrier.team == side
