# yaml-language-server: $schema=bt-ai.schema.json
agent: guard
doc: Walks its round, and chases a thief that it sees until it needs a rest.
uses: [steering, ./leaves.py]
params:
  sight: 150
  round: [[200, 150], [600, 150], [600, 450], [200, 450]]
blackboard:
  stamina: 4         # seconds of running left
body: {radius: 10, max_speed: 130}
look: {colour: "#7dff9b"}

tree:
  selector:
    - name: rest
      if: stamina <= 0
      sequence:
        - wait: 2s
        - set: {stamina: 4}
    - name: chase
      while: distance(nearest(thief)) < sight
      parallel:
        - seek: nearest(thief)
        - tire       # your own leaf, in leaves.py
    - name: patrol
      follow_path: {path: round, loop: true, speed: 0.5}
