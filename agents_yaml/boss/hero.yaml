agent: hero
doc: Keeps its distance and shoots, leaves marked circles, and saves its heavy shot for a wind-up.
uses: [navigation, perception, combat, controls]
params: {range: 260, space: 200}   # how far it shoots, and how far off it likes to stay
blackboard: {spot: none}
remember:
  foe: best(enemies, within=range, where=sees(it))
  threat: nearest(enemies)
  danger: best(warning, where=distance(it) < it.radius + 10)
body: {radius: 9, max_speed: 115, acceleration: 600, max_health: 80, sight: 400, team: heroes, collides: true}
look: {colour: white}

tree:
  selector:
    - name: shoot                 # it always fails, so that the feet go on with what is below
      if: foe and (fire_held or not piloted)
      force_failure:
        cooldown: 0.4s
        do:
          selector:
            - name: heavy
              if: foe.kind == 'ogre' and nearest(warning)
              cooldown: 9s
              do: {shoot: {target: foe, damage: 25, speed: 500}}
            - {name: light, shoot: {target: foe, damage: 8, spread: 12}}

    - {name: played, while: piloted, move_by_keys: }

    - name: dodge
      if: danger
      sequence:
        - {name: react, wait: "random(0.1, 0.5)"}
        - keep_away: {target: danger, distance: (danger.radius or 0) + 25}

    - name: circle
      sequence:
        - set:
            spot: >-
              best(ring(self.position, 90, 10),
              where=clear_line(self, it) and distance_between(it, nearest(warning)) > 100,
              lowest=abs(distance_between(it, threat) - space)
              + distance_between(it, world_point(0.5, 0.5)) / 3 + random(0, 40))
        - force_success: {timeout: 1.5s, do: {go_to: {target: spot, within: 20, speed: 0.8}}}
