agent: attacker
kind: player
doc: Goes for the other team's flag, and shoots as it runs.
uses: [navigation, perception, combat, controls]
params:
  reload: 0.6s
  spread: 30
  help_within: 200
blackboard: {waypoint: none}
remember:
  ours: ours or best(flag, where=it.side == self.team)
  theirs: theirs or best(flag, where=it.side != self.team)
body: {radius: 10, collides: true, max_health: 40, respawn_time: 5s, sight: 140}

tree:
  selector:
    - name: fire
      doc: It always fails, so that a branch below moves the body in the same tick.
      force_failure:
        cooldown: reload
        do: {shoot: {target: seen(enemies), spread: spread}}
    - name: played
      allow: [unentered]  # only a person at the keys enters it
      while: piloted
      move_by_keys:
    - name: run home
      while: theirs.carrier == self
      go_to: ours.base
    - name: recover
      if: distance(ours) < help_within
      while: ours.branch in ['carried', 'dropped']
      go_to: ours
    - name: escort
      while: theirs.carrier
      go_to: {target: theirs.carrier, within: 50}
    - name: attack
      sequence:
        - set:
            waypoint: random_point(world_point(0.5, 0.5), 200)
        - go_to: {target: waypoint, within: 40}
        - go_to: theirs
