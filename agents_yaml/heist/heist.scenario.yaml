scenario: heist
doc: A thief must pick the vault's lock, take the jewel and get out, past three guards.
rate: 30
map:
  file: museum.tmx              # made for Tiled: walls, doors, and each guard's route
  legend:
    guard: guard.yaml
    thief: thief.yaml
    jewel: {kind: jewel, body: {radius: 8}, look: {shape: diamond, colour: gold}}
    door: door
spawn:
  - {kind: way_out, at: places.exit, heading: 0, body: {radius: 14}, look: {shape: square, colour: "#3f9655"}}
end: {when: metric(escaped) or count(thief) == 0, after: 300s}
