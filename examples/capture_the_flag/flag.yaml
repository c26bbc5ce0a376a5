agent: flag
doc: >
  The rules of the game. The flag decides who has it, so two players can never both take it.
  It has a side but no team, or the other team would shoot at it.
uses: [navigation]
params:
  reach: 20
  return_after: 10s
blackboard: {side: red, carrier: none}
remember:
  base: base or self.position
  thief: best(player, within=reach, where=it.team != side)
body: {radius: 10, max_speed: 200, acceleration: 2000, solid: false}
look: {shape: [[0, 1], [0, -1.4], [1.4, -0.8], [0, -0.2]]}

tree:
  states:
    - name: home
      on_enter: {if: distance(base) > 0, teleport: base}
      idle:
      next: [{to: carried, if: thief}]
    - name: carried
      on_enter:
        sequence: [{set: {carrier: thief}}, {emit: taken}]
      on_exit: {set: {carrier: none}}
      repeat: forever
      do: {arrive: {target: carrier, within: 12}}
      next:
        - {to: dropped, if: not carrier}
        - to: captured
          if: distance_between(carrier, carrier.ours.base) < reach
    - name: dropped
      on_enter: {emit: dropped}
      idle:
      next:
        - {to: carried, if: thief}
        - to: home
          if: best(player, within=reach, where=it.team == side)
        - {to: home, after: return_after}
    - name: captured
      sequence:
        - emit: captured
        - selector:
            - {if: side == 'red', add: {shared.blue: 1}}
            - add: {shared.red: 1}
      next: [{to: home, result: any}]
