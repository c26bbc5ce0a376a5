agent: medic
doc: A soldier who first tends the worst wounded of its team.
extends: soldier.yaml
params: {cure: 8}               # health given every half second
remember:
  patient: best(allies, within=300, where=it.health < 80, lowest=it.health + distance(it) / 4)
look: {shape: hexagon}
changes:
  - before: reload
    add:
      name: tend
      while: patient
      sequence:
        - go_to: {target: patient, within: 35}
        - heal: {target: patient, amount: cure, reach: 45}
        - wait: 0.5s
