# The ladle paper's half-brick wedge, solved by CalculiX. docs/reproduction.md describes the model, and
# docs/solver.md every key under `solver`. In this folder, with `ccx` on the PATH:
#
#     tundish run results/wedge/dataset.csv    # the simulations only
#     tundish run                              # and the surrogates, tables and report
seed: 1

studies:
  wedge:
    title: Steel ladle lining, by CalculiX
    factors:
      A: {range: [0.03, 0.27]}    # thickness: working lining
      B: {range: [0.05, 0.14]}    #            permanent lining
      C: {range: [0.003, 0.042]}  #            insulation
      D: {range: [1.5, 10.5]}     # conductivity of the same three layers
      E: {range: [1.0, 10.0]}
      F: {range: [0.05, 1.55]}
      G: {range: [25, 115]}       # Young's modulus of the same three layers
      H: {range: [5, 110]}
      I: {range: [0.1, 39.1]}
      J: {range: [0.015, 0.035], levels: 2}  # thickness of the steel shell
    design: {array: L32, copies: 1}  # 32 runs. The paper has 5 copies; raising it repeats no run.
    responses: [end_temperature, tensile_stress, compressive_stress]
    units: {A: m, B: m, C: m, D: W/mK, E: W/mK, F: W/mK, G: GPa, H: GPa, I: GPa, J: m,
            end_temperature: °C, tensile_stress: MPa, compressive_stress: MPa}

    solver:
      script: write_deck.py  # a script and not a template, because a thickness moves every node
      solve: OMP_NUM_THREADS={threads} ccx {job}
      environment: builtin:calculix.yaml  # supplies ccx under `--sdm conda`
      minutes: 10
      responses:  # syy is the hoop stress, in Pa: the deck prints in cylindrical axes
        end_temperature: {file: job.dat, quantity: temperatures, place: COLD_NODES, reduction: max, frames: last}
        tensile_stress: {file: job.dat, quantity: syy, place: COLD_FACE, reduction: max, scale: 1.0e-6}
        compressive_stress: {file: job.dat, quantity: syy, place: HOT_FACE, reduction: min, scale: -1.0e-6}
