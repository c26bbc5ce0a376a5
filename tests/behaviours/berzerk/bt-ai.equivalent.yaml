equivalent:
  berzerk/robot.yaml:
    "swap follow wall/left or right and up or down": >-
      At most one of them can run. If both halves of the step were clear, so would the whole be,
      and 'head for player' would have run.
  berzerk/player.yaml:
    "drop 'if' of shoot": Shooting at nobody fails anyway. The guard is there for readers.
