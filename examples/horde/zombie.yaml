agent: zombie
doc: Shambles until it sees or hears the living, and breaks down the doors in its way.
uses: [navigation, perception, combat]
blackboard: {spot: none}
remember:
  prey: seen(enemies)
  goal: last_known(enemies)
  barrier: door_towards(goal)
body:
  {radius: 8, max_speed: 35..60, max_health: 30, team: undead, sight: 140, hearing: 400,
   forget_after: 20, collides: true}
tree:
  selector:
    - {name: bite, sequence: [{strike: {target: prey, damage: 15, reach: 20}}, {wait: 0.8s}]}
    - name: break in
      while: barrier
      sequence:
        - go_to: barrier
        - strike: {target: barrier, damage: 10}
        - wait: 1s
    - {name: hunt, sequence: [{go_to: {target: goal, within: 15}}, {forget: enemies}]}
    - name: shamble
      sequence:
        - set: {spot: "random_point(self, 150)"}
        - {timeout: 5s, do: {go_to: {target: spot, within: 15, speed: 0.5}}}
