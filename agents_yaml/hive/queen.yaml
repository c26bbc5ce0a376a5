agent: queen
doc: Never leaves her chamber. Calls the whole hive down on any marine who comes near it.
uses: [steering, hive, controls]
params:
  alarm_range: 260
  calm_range: 340
shared:
  rally: none
body: {radius: 20, max_speed: 40, max_health: 300, respawn_time: 15, clings: true, upright: true}
look: {shape: crowned, colour: "#ffd75e"}

tree:
  selector:
    - name: played     # the keys walk her, and while fire is held the hive is called to her
      while: piloted
      parallel:
        - crawl_by_keys
        - repeat: forever
          do: {set: {shared.rally: position_of(self) if fire_held else none}}
    - name: call the hive
      if: distance(nearest(marine)) < alarm_range
      while: distance(nearest(marine)) < calm_range
      repeat: forever
      do: {set: {shared.rally: position_of(nearest(marine))}}
    - name: brood
      set: {shared.rally: none}
