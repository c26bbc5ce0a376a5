agent: beacon
doc: The moving point of the central force model.
uses: [steering]
params:
  route: [[270, 250], [730, 250], [730, 500], [270, 500]]
body: {radius: 7, max_speed: 45, turn_rate: 35}
look: {shape: diamond, colour: "#ffd75e"}

tree:
  follow_path: {path: route, loop: true, within: 70}
