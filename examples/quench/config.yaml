# A paper outside the package. docs/reproduction.md explains the folder. Here, type `tundish run`.
studies:
  quench:
    title: Cooling of a plate
    paper: .
    simulator: {name: .}
    factors:
      biot: {range: [0.1, 10], scale: log}
      fourier: {range: [0.2, 2]}
    design: {method: latin_hypercube, runs: 32}
    responses: [centre]
    labels: {biot: Biot number, fourier: Fourier number, centre: Excess temperature at the centre}
    validation: {leave_one_out_up_to: 0, folds: 4}
