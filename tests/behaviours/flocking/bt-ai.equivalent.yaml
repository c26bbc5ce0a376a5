equivalent:
  flocking/predator.yaml:
    swap chase and pick a moment: One needs time < tires_at and the other time >= tires_at + rest.
