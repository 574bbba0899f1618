# The two published studies. A config of your own replaces this one; docs/config.md lists every key.
seed: 1
# folds_per_job: 1   # one job per fold; by default folds are batched. It never changes a result.

studies:
  # Hou, Jin, Gruber and Harmuth, Applied Sciences 9 (2019) 2835.
  ladle:
    title: Steel ladle lining
    paper: ladle
    factors:  # the paper's Table 2
      A: {range: [0.03, 0.27]}
      B: {range: [0.05, 0.14]}
      C: {range: [0.003, 0.042]}
      D: {range: [1.5, 10.5]}
      E: {range: [1.0, 10.0]}
      F: {range: [0.05, 1.55]}
      G: {range: [25, 115]}
      H: {range: [5, 110]}
      I: {range: [0.1, 39.1]}
      J: {range: [0.015, 0.035], levels: 2}
    design: {array: L32, copies: 5}
    anova: {contributions: logarithmic}   # our reading of Table 3: shares of Taguchi's S/N ratio
    responses: [compressive_stress, end_temperature, tensile_stress]
    labels:
      A: Working lining thickness
      B: Permanent lining thickness
      C: Insulation thickness
      D: Working lining conductivity
      E: Permanent lining conductivity
      F: Insulation conductivity
      G: Working lining Young's modulus
      H: Permanent lining Young's modulus
      I: Insulation Young's modulus
      J: Steel shell thickness
      compressive_stress: Compressive stress
      end_temperature: End temperature
      tensile_stress: Tensile stress
      total_thickness: Total thickness
      shell_temperature: Shell temperature
      time: Time
    units: {A: m, B: m, C: m, D: W/mK, E: W/mK, F: W/mK, G: GPa, H: GPa, I: GPa, J: m,
            compressive_stress: MPa, end_temperature: °C, tensile_stress: MPa, total_thickness: m}

    # table: supplement.xlsx   # results from elsewhere replace the simulator's; see docs/reproduction.md
    simulator:
      name: ladle
      along: time   # adds the curve shell_temperature, which is not in the paper
      # The paper gives the layers, the joint and the cycle's times and temperatures. All else is assumed.
      # SI units, but °C and GPa. `elements`, `steps` and `grading` set the mesh; see docs/reproduction.md.
      properties:
        shell_radius: 2.0
        brick_width: 0.15
        ambient: 25
        interface_film: 1000
        cold_face: {film: 10, emissivity: 0.8}
        layers:
          working: {density: 3000, specific_heat: 1100, expansion: 12.0e-6, poisson: 0.2, joint: 0.0004,
                    elements: 32, grading: 40}
          # The next two layers' expansion was chosen with Table 3 in view, so agreement with it is partly tuned.
          permanent: {density: 2700, specific_heat: 1050, expansion: 12.0e-6, poisson: 0.2, joint: 0.0004,
                      elements: 8, grading: 2}
          insulation: {density: 1000, specific_heat: 1000, expansion: 12.0e-6, poisson: 0.2, joint: 0,
                       elements: 4}
          fibreboard: {thickness: 0.005, conductivity: 0.15, modulus: 0.2, density: 300, specific_heat: 1000,
                       expansion: 0, poisson: 0, joint: 0, elements: 2}
          shell: {conductivity: 45, modulus: 210, density: 7850, specific_heat: 500, expansion: 12.0e-6,
                  poisson: 0.3, elements: 3}
        cycle:
          preheat: {duration: 72000, temperature: 1100, steps: 60}
          melt: {duration: 5700, temperature: 1600, film: 5000, steps: 120, grading: 200}
          idle: {duration: 3000, film: 5, emissivity: 0.3, steps: 60, grading: 10}

    physically_possible: {end_temperature: [25, 1600]}   # the air and the melt
    always_train: {column: array, equals: 1}   # the boundary runs, which leaves 128 folds
    network:
      trainer: traingdx
      options: {epochs: 10000, min_grad: 1.0e-5, goal: 0}
      hidden: {compressive_stress: 5, end_temperature: 6, tensile_stress: 11}   # the middle of Table 4's ranges
      input_range: [0.1, 0.9]
      target_range: [-1, 1]   # assumed: the paper is silent on it
      precision: float32
    sweep:
      hidden: {from: 1, to: 20}
      test: row
      repeats: 3   # the paper fits each size once; three seeds show how much of a difference is chance
      criteria:  # Table 4
        compressive_stress: {re_max: 0.05, mre: 0.015}
        end_temperature: {re_max: 0.11, mre: 0.02}
        tensile_stress: {re_max: 0.15, mre: 0.025}
      subsets:  # Table 3's inputs over Table 4's sizes
        compressive_stress:
          hidden: [4, 5, 6]
          inputs: [[G], [G, J], [G, J, D], [A, B, C, D, E, F, G, H, I, J]]
        end_temperature:
          hidden: [5, 6, 7]
          inputs: [[A, D, F], [A, D, F, C], [A, D, F, C, E], [A, B, C, D, E, F, G, H, I, J]]
        tensile_stress:
          hidden: [10, 11, 12]
          inputs:
            - [F, G, D, J]
            - [F, G, D, J, C]
            - [F, G, D, J, C, H]
            - [F, G, D, J, C, H, I]
            - [A, B, C, D, E, F, G, H, I, J]
      sufficient: {re_max: 0.15, mre: 0.03, b: 0.9}   # behind Table 7

    open_choices:  # what the paper leaves open. Table 4's sizes are rerun under each alternative
      rerun: [sweep]
      hidden: {compressive_stress: [4, 5, 6], end_temperature: [5, 6, 7], tensile_stress: [10, 11, 12]}
      repeats: 1
      folds: 64   # of 128, to keep the run short
      choices:
        Inputs:
          rescaled to -1..1, as MATLAB does: {network: {input_range: [-1, 1]}}
        Responses:
          scaled to 0.1..0.9, as the inputs are: {network: {target_range: [0.1, 0.9]}}
        Starting weights:
          within ±0.3: {network: {start: 0.3}}
          carried from fold to fold: {leak: carried_weights}
        Tested arrays:
          in the inner 70% of each range: {design: {inner: 0.7}}
          in the inner 70%, with inputs in -1..1: {design: {inner: 0.7}, network: {input_range: [-1, 1]}}
    optimise:  # linings that trade the shell's temperature against the two stresses
      objectives: {end_temperature: minimise, tensile_stress: minimise, compressive_stress: minimise}
      expressions: {total_thickness: A + B + C + J}
      budget: 192   # the design's 160 runs, and two rounds of a search
      runs_per_round: 16
      proposals: 30
    propose: {runs: 32}

  # "Prediction Model of Carbon-containing Pellet Reduction Metallization Ratio Using Neural Network
  # and Genetic Algorithm", ISIJ International 61 (2021) 1915-1926.
  pellet:
    title: Reduction of carbon-containing pellets
    paper: pellet
    table: builtin:pellet_table1.csv   # the paper's Table 1, shipped in its folder
    inputs: [c_o, size_mm, temperature_c, time_min]
    responses: [dom]
    group: condition   # two of the ten curves share a condition, so they are held out together
    labels: {c_o: C/O ratio, size_mm: Pellet size, temperature_c: Furnace temperature, time_min: Time,
             dom: Degree of metallization}
    units: {size_mm: mm, temperature_c: °C, time_min: min}
    physically_possible: {dom: [0, 1]}

    network:  # the paper's Table 3
      trainer: trainlm
      options: {epochs: 1000, goal: 1.0e-5}
      hidden: 10
      input_range: [0, 1]
      target_range: [0, 1]
      genetic: {population: 150, generations: 100}
    sweep:
      hidden: {from: 3, to: 13}
    comparisons:
      nodes:
        vary: hidden
        values: [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
        test: &table4 {column: table4_test, equals: 1}   # the 23 rows whose predictions the paper prints
        repeats: 30
      trainers: {vary: trainer, values: [trainlm, trainscg, trainrp, traingdx], test: *table4, repeats: 30}
      # The paper does not list the rates and populations that it tried. These surround its choices.
      rates: {vary: lr, values: &rates [0.01, 0.05, 0.1, 0.2, 0.5], test: *table4, repeats: 30}
      rates_traingdx: {vary: lr, values: *rates, trainer: traingdx, test: *table4, repeats: 30}
      populations: {vary: population, values: [0, 50, 100, 150, 200, 250], test: *table4, repeats: 30}
      # The final recipe under four ways of holding rows out.
      table4_rows: {test: *table4, repeats: 30}
      last_rows: {test: {from: 101, to: 123}, repeats: 30}
      each_row: {test: row, repeats: 30}
      each_condition: {test: group, repeats: 30}

    open_choices:  # what the paper leaves open. The final recipe is rerun under each alternative
      rerun: [table4_rows, last_rows]
      choices:
        Scaling:
          to -1..1, as MATLAB does: {network: {input_range: [-1, 1], target_range: [-1, 1]}}
        Early stopping:
          on 15% of the rows, as MATLAB does: {network: {early_stopping: 0.15}}
        Genetic fitness:
          on the test rows: {leak: genetic_fitness}
        Seed:
          the best of 30 on the test rows: {leak: best_seed}
    physics:  # the reduction model, calibrated on the table in every fold
      name: pellet
      ranges: {c_o: [0.6, 1.3], size_mm: [15, 30], temperature_c: [1000, 1250], time_min: [2, 25]}
      along: time_min
      properties:  # docs/reproduction.md lists the other assumed values, and the eight that are fitted
        darcy_outflow: true               # these two are additions to the paper's equations
        equilibrium_driving_force: true
    validation: {folds: 5}

    optimise:  # the shortest time to 85% metallization
      objectives: {time_min: minimise}
      limits: {dom: {min: 0.85}}
      for_each: {size_mm: [15, 20, 25, 30], c_o: [0.8, 1.0, 1.2]}
