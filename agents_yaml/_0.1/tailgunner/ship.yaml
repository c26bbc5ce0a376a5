agent: ship
doc: Keeps only a few key points. It turns towards the next as it flies forward, and so curves.
uses: [steering, tailgunner]
params:
  reach: 60    # a key point this near counts as passed
body: {radius: 14, min_speed: 200, max_speed: 200, turn_rate: 90, coasts: true}
look: {shape: fighter}

tree:
  selector:
    - name: pass point
      if: distance(key_point) < reach
      next_key_point:
    - name: skip point           # or it would circle it for ever
      if: inside_turning_circle(key_point)
      next_key_point:
    - name: orient and move
      seek: key_point
    - name: fly on               # after the last key point
      idle:
