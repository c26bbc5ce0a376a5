agent: moth
doc: Is drawn towards the beacon, overshoots, and swings back. It knows nothing of other moths.
uses: [steering, flocking]
body:
  min_speed: 90
  max_speed: 110..160   # drawn for each moth
  acceleration: 240
  mass: 1..2
look: {colour: "#a08cff"}

tree:
  name: fall towards the beacon
  seek: nearest(beacon)
