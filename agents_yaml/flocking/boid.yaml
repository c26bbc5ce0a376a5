agent: boid
doc: Reynolds' boid. It sees only its near neighbours, and the flock is what comes of that.
uses: [steering, flocking]
params:
  view_radius: 50
  view_angle: 270        # degrees: it is blind behind
  personal_space: 23
  separation: 6          # the weights of its urges
  alignment: 4.5
  cohesion: 1
  wanderlust: 3
  migration: 0.8
  fright: 4
  prioritised: false     # true: serve the urges from the top until the acceleration runs out
  cruise: 0.9            # of its top speed
  look_ahead: 90
  clearance: 16
  wary_radius: 110
  panic_radius: 50
  year: 40               # seconds, of which it migrates for the last `season`
  season: 10
body:
  radius: 4
  min_speed: 55
  max_speed: 110
  acceleration: 260
  turn_smoothing: 0.35
  solid: false

tree:
  selector:
    - name: panic
      if: distance(nearest(predator)) < panic_radius
      while: distance(nearest(predator)) < 1.3 * panic_radius
      evade: nearest(predator)
    - name: avoid obstacle
      if: obstacle_ahead(look_ahead, clearance / 2)
      seek:                # until it is passed, and there is no target
        target: past_silhouette(obstacle_ahead(look_ahead, clearance * 2), clearance)
        speed: cruise
    - name: flock
      parallel:
        - prioritise: prioritised
        - separate:
            gap: personal_space
            within: view_radius
            view: view_angle
            weight: separation
            drift: 0.3
        - align: {within: view_radius, view: view_angle, weight: alignment}
        - cohere: {within: view_radius, view: view_angle, weight: cohesion}
        - name: choose a way
          selector:
            - name: shy away
              while: distance(nearest(predator)) < wary_radius
              flee: {target: nearest(predator), weight: fright}
            - name: migrate
              while: time % year >= year - season
              parallel:
                - seek: {target: "world_point(0.5, 0.5)", weight: migration}
                - meander: {speed: cruise, weight: wanderlust}
            - name: roam
              meander: {speed: cruise, sway: 70, weight: wanderlust}
