# A wall that is heated for an hour and cools for another, solved by CalculiX. With `ccx` on the PATH:
#
#     tundish run
#
# It models the cold face's temperature as a curve, and finds two properties from a thermocouple's record.
# That record is MADE UP: wall.inp at conductivity 1.8 and film 22, plus normal noise of 1 K.
# docs/curves.md and docs/calibration.md explain each key.
studies:
  wall:
    title: Castable wall, with a made-up thermocouple record
    factors:
      conductivity: {range: [1, 3]}
      film: {range: [8, 40]}
      furnace: {range: [700, 900]}
    design: {method: latin_hypercube, runs: 32}
    responses: [T, max(T)]
    labels: {conductivity: Conductivity, film: Cold face's film coefficient, furnace: Furnace temperature,
             T: Cold face's temperature, max(T): Peak temperature, time: Time}
    units: {conductivity: W/mK, film: W/m²K, furnace: °C, T: °C, time: s}
    solver:
      template: wall.inp
      solve: ccx {job}
      environment: builtin:calculix.yaml  # supplies ccx under `--sdm conda`
      minutes: 5
      responses:
        T: {file: job.dat, quantity: temperatures, place: COLD, along: time}
    calibrate:
      measured: thermocouple.csv
      unknowns: [conductivity, film]
      known: {furnace: 800}
