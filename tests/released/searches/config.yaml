studies:
  called:
    factors: &factors {t: {range: [4, 12]}, h: {range: [30, 80]}}
    design: &design {method: latin_hypercube, runs: 8}
    responses: [mass, stress]
    simulator: {function: model.py:web}
    validation: &validation {leave_one_out_up_to: 0, folds: 2}
    optimise: &optimise {objectives: {mass: minimise}, limits: {stress: {max: 120}}, budget: 10}
  solved:
    factors: *factors
    design: *design
    solver:
      template: job.txt
      solve: bash {project}/solve.sh
      responses: {mass: {file: out.csv, quantity: mass}, stress: {file: out.csv, quantity: stress}}
    validation: *validation
    optimise: *optimise
