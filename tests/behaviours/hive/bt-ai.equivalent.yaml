equivalent:
  hive/alien.yaml:
    "swap fly and jump free": Nobody in the air is stuck or can jump, so the two never both apply.
    "drop 'while' of rally": A crawl to nowhere fails anyway. The guard is clearer, and quicker.
