equivalent:
  hive/alien.yaml:
    "drop 'while' of rally": A crawl to nowhere fails anyway. The guard is clearer, and quicker.
