config.yaml:
- |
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
      units: {A: m, B: m, C: m, D: W/mK, E: W/mK, F: W/mK, G: GPa, H: GPa, I: GPa, J: m,
              compressive_stress: MPa, end_temperature: °C, tensile_stress: MPa}

      # table: supplement.xlsx   # results from elsewhere replace the simulator's; see docs/reproduction.md
      simulator:
        name: ladle
        # The paper gives the layers, the joint and the cycle's times and temperatures. All else is assumed.
        # SI units, but °C and GPa. `elements`, `steps` and `grading` set the mesh; see docs/ladle-model.md.
        properties:
          shell_radius: 2.0
          brick_width: 0.15
          ambient: 25
          interface_film: 1000
          cold_face: {film: 10, emissivity: 0.8}
          layers:
            working: {density: 3000, specific_heat: 1100, expansion: 12.0e-6, poisson: 0.2, joint: 0.0004,
                      elements: 32, grading: 40}
            # The next two layers' expansion was chosen with Table 3 in view, which makes it calibration.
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

      optimise:  # linings that trade the shell's temperature against the two stresses
        objectives: {end_temperature: minimise, tensile_stress: minimise, compressive_stress: minimise}
        expressions: {total_thickness: A + B + C + J}
        proposals: 30
      propose: {runs: 32}

    # "Prediction Model of Carbon-containing Pellet Reduction Metallization Ratio Using Neural Network
    # and Genetic Algorithm", ISIJ International 61 (2021) 1915-1926.
    pellet:
      title: Reduction of carbon-containing pellets
      paper: pellet
      table: builtin:pellet_table1.csv   # the paper's Table 1, shipped in resources/
      inputs: [c_o, size_mm, temperature_c, time_min]
      responses: [dom]
      group: condition   # two of the ten curves share a condition, so they are held out together
      labels: {c_o: C/O ratio, size_mm: Pellet size, temperature_c: Furnace temperature, time_min: Time,
               dom: Degree of metallization}
      units: {size_mm: mm, temperature_c: °C, time_min: min}
      bounds: {dom: [0, 1]}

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

      physics:  # the reduction model, calibrated on the table in every fold
        name: pellet
        ranges: {c_o: [0.6, 1.3], size_mm: [15, 30], temperature_c: [1000, 1250], time_min: [2, 25]}
        along: time_min
        properties:  # docs/pellet-model.md lists the other assumed values, and the eight that are fitted
          darcy_outflow: true               # these two are additions to the paper's equations
          equilibrium_driving_force: true
      validation: {folds: 5}

      optimise:  # the shortest time to 85% metallization
        objectives: {time_min: minimise}
        limits: {dom: {min: 0.85}}
        for_each: {size_mm: [15, 20, 25, 30], c_o: [0.8, 1.0, 1.2]}
docs/cluster.md:
- |2
      solver:
        template: job.inp
        solve: ccx {job}
        threads: 8
        memory_mb: 16000
        minutes: 240
        partition: long
        modules: [calculix]
        licences: {available: 20, per_run: 5, slurm: solver@server}
        responses: {stress: {file: job.dat, quantity: mises, reduction: max}}
docs/designs.md:
- |
  studies:
    bracket:
      factors:
        thickness: {range: [2, 8]}
        load: {range: [10, 1000], scale: log}
        ribs: {levels: [1, 2, 5]}
        grade: {levels: [S235, S355, S460]}
      design: {copies: 3}
      responses: [stress]
      table: results.csv
- |2
      extra_runs: [next.csv]   # such as a copy of results/bracket/next_runs.csv
docs/ladle-model.md:
- |
  simulator:
    name: ladle
    properties:
      layers: {working: {joint: 0.001}}
      cycle: {melt: {duration: 7200}}
docs/questions.md:
- |2
      optimise:
        objectives: {roughness: minimise, removal: maximise}   # or {target: 1.6}
        expressions: {removal: speed * feed * depth}
        limits: {roughness: {max: 3.2}, speed: {max: 200}}
        catalogue: {depth: [1, 1.5, 2]}
        proposals: 10
- |2
      propose: {runs: 8}
docs/reproduction.md:
- |2
      table: supplement.xlsx
- |2
      always_train: {column: boundary, equals: 1}
docs/solver.md:
- |
  studies:
    wall:
      factors:
        lining: {range: [0.10, 0.25]}
        conductivity: {range: [1.5, 10.5]}
      design: {runs: 32}
      solver:
        template: wall.inp                    # holds {{ conductivity }} and {{ r_outer }}
        expressions: {r_outer: 1.8 + lining}
        files: [mesh.inp]
        solve: ccx {job}
        success: [{file: solve.log, contains: Job finished}]
        responses:
          shell_temperature: {file: job.dat, quantity: temperatures, place: OUTER, reduction: max, frames: last}
- |
  solve: abaqus job={job} input={deck} cpus={threads} interactive
  success:
    - {file: job.sta, contains: THE ANALYSIS HAS COMPLETED SUCCESSFULLY}
  extract: abaqus viewer noGUI=write_report.py -- {job}.odb
  extract_needs: [write_report.py]
  responses:
    shell_temperature: {file: temperature.rpt, quantity: NT11, place: 27}
    hoop_stress: {file: stress.rpt, quantity: S.S33, reduction: max, scale: 1.0e-6}
docs/your-table.md:
- |
  studies:
    mine:
      table: runs.csv
      inputs: [speed, feed, depth]
      responses: [roughness]
- |2
      group: batch
- |2
      network: {trainer: trainlm, hidden: 6, options: {epochs: 200}}
      sweep:
        hidden: {from: 1, to: 12}
        repeats: 5
        criteria: {roughness: {mre: 0.03}}
        subsets: {roughness: {hidden: [3, 4], inputs: [[feed], [feed, speed]]}}
      comparisons:
        trainers: {vary: trainer, values: [trainlm, trainbr, trainscg]}
        rates: {vary: lr, values: [0.01, 0.1], trainer: traingdx}
        populations: {vary: population, values: [0, 50, 150]}
examples/abaqus/config.yaml:
- |
  # A lined steel cylinder, hot inside, solved by Abaqus/Standard. docs/solver.md explains each key.
  # Not run with Abaqus by this project. Try `tundish run wall_pilot` first.
  studies:
    wall:
      title: Lined cylinder
      factors:
        lining: {range: [0.10, 0.25]}
        shell: {range: [0.015, 0.035]}
        conductivity: {range: [1.5, 10.5]}
        modulus: {range: [25, 115]}
      design: {runs: 32}
      units: {lining: m, shell: m, conductivity: W/mK, modulus: GPa, shell_temperature: °C, hoop_stress: MPa}

      solver:
        template: wall.inp
        expressions:  # a thickness moves nodes
          r_joint: 1.8 + lining
          r_outer: r_joint + shell
          modulus_pa: modulus * 1e9
        solve: abaqus job={job} input={deck} cpus={threads} interactive
        success:
          - {file: job.sta, contains: THE ANALYSIS HAS COMPLETED SUCCESSFULLY}
        extract: abaqus viewer noGUI=write_report.py -- {job}.odb
        extract_needs: [write_report.py]
        responses:
          shell_temperature: {file: temperature.rpt, quantity: NT11, place: 27}
          hoop_stress: {file: stress.rpt, quantity: S.S33, reduction: max, scale: 1.0e-6}
        minutes: 30
        licences: {available: 10, per_run: 5, pool: abaqus}
        # On a cluster:
        # partition: batch
        # modules: [abaqus]
examples/calculix/config.yaml:
- |
  # The ladle paper's half-brick wedge, solved by CalculiX. docs/ladle-model.md describes the model, and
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
        script_needs: [wedge.py]
        solve: OMP_NUM_THREADS={threads} ccx {job}
        environment: builtin:calculix.yaml  # supplies ccx under `--sdm conda`
        minutes: 10
        success:  # ccx can stop early and still exit with 0
          - {file: solve.log, contains: Job finished, lacks: "*ERROR"}
        responses:  # syy is the hoop stress, in Pa: the deck prints in cylindrical axes
          end_temperature: {file: job.dat, quantity: temperatures, place: COLD_NODES, reduction: max, frames: last}
          tensile_stress: {file: job.dat, quantity: syy, place: COLD_FACE, reduction: max, scale: 1.0e-6}
          compressive_stress: {file: job.dat, quantity: syy, place: HOT_FACE, reduction: min, scale: -1.0e-6}
tundish init:
- |
  # Run this with `tundish run`. docs/config.md lists every key.
  seed: 1
  studies:
    runs:
      table: runs.csv
      # Keep only what is set before a run. A result listed here would make the model look better than it is.
      inputs:
        - speed
        - feed
        - depth
        - tool
        # - run  # left out: it is a row number or an ID
      responses:
        - roughness
      # group: batch  # rows with one value of this column are held out together
      # missing: drop  # leave out rows with empty or failed cells, and list them in the report
      # categorical: [machine]  # inputs whose numbers are only codes
      # sweep: {hidden: {from: 1, to: 12}}  # leave-one-out errors of a single network, by its size
      # optimise:
      #   objectives: {roughness: minimise}
