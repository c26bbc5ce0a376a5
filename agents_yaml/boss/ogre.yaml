agent: ogre
doc: A boss in three phases. Each blow has a wind-up, which a heavy hit breaks by stunning it.
uses: [navigation, combat]
params:
  stun_at: 20                   # the damage of one hit that stuns it
  stun_time: 1.5
  hardened: 6                   # seconds after a stun in which it shrugs off another
blackboard: {stunned_until: -99}
remember:
  hero: nearest(enemies)
  stunned: time < stunned_until
body: {radius: 18, max_speed: 110, mass: 1.5, max_health: 600, team: monsters, collides: true}
look: {shape: hexagon}
handlers:
  - on: hit
    if: message.value >= stun_at and time > stunned_until + hardened
    set: {stunned_until: time + stun_time}

subtrees:
  smash:
    doc: Marks a circle, winds up, and hits all who are still in it. Only a stun stops it.
    params: {at: none, size: 60, delay: 1, damage: 25}
    blackboard: {mark: none}
    tree:
      unless: stunned
      commit:
        on_exit: {despawn: nearest(warning)}
        sequence:
          - set: {mark: position_of(at)}
          - spawn: {kind: warning, at: mark, body: {radius: size, team: none}, look: {colour: orange}}
          - {name: wind up, wait: delay}
          - blast: {at: mark, radius: size, damage: damage}
  volley:
    params: {shots: 5}
    tree:
      sequence:
        - {name: wind up, wait: 0.5s}
        - repeat: shots
          do: {shoot: {target: hero, damage: 6, speed: 220, spread: 50}}
  fight:
    params: {pace: 0.5, haste: 1}
    tree:
      sequence:
        - name: close in
          force_success: {timeout: 2 / haste, do: {go_to: {target: hero, within: 60, speed: pace}}}
        - no_repeat: true
          random:
            - {name: stomp, if: distance(hero) < 110, smash: {at: self, size: 110, delay: 0.9 / haste}}
            - {name: boulder, smash: {at: hero, size: 65, delay: 1 / haste, damage: 20}}
            - {name: rocks, if: distance(hero) > 110, volley: }

tree:
  states:
    - {name: proud, fight: }
    - name: summoner
      selector:
        - name: summon
          cooldown: 8s
          do:
            if: count(minion) < 2
            sequence:
              - {name: wind up, wait: 1s}
              - spawn: {agent: minion.yaml, count: 3, ring: 50}
        - fight
    - {name: enraged, fight: {pace: 1, haste: 1.5}}
    - {name: reel, idle: }
  any:
    - {to: reel, if: stunned}
    - {to: enraged, if: health < 200}
    - {to: summoner, if: health < 400}
    - {to: proud, if: health >= 400}
