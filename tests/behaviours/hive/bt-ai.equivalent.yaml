equivalent:
  hive/alien.yaml:
    "swap fly and jump free": Nobody in the air is stuck or can jump, so the two never both apply.
