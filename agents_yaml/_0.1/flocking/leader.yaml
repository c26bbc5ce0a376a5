agent: leader
doc: Flies a figure of eight, and takes no notice of its followers.
uses: [steering]
params:
  route: [[250, 170], [750, 580], [880, 375], [750, 170], [250, 580], [120, 375]]
body: {radius: 9, min_speed: 60, max_speed: 100, turn_rate: 110}
look: {colour: "#ffd75e"}

tree:
  follow_path: {path: route, loop: true, within: 70}
