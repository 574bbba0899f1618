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

      bounds: {end_temperature: [25, 1600]}   # the air and the melt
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
        properties:  # docs/pellet-model.md lists the other assumed values, and the eight that are fitted
          darcy_outflow: true               # these two are additions to the paper's equations
          equilibrium_driving_force: true
      validation: {folds: 5}

      optimise:  # the shortest time to 85% metallization
        objectives: {time_min: minimise}
        limits: {dom: {min: 0.85}}
        for_each: {size_mm: [15, 20, 25, 30], c_o: [0.8, 1.0, 1.2]}
docs/analysis.md:
- |2
      anova: {interactions: [[a, b]]}   # [] for main effects alone
docs/calibration.md:
- |
  studies:
    wall:
      factors: {conductivity: {range: [1, 3]}, film: {range: [8, 40]}, furnace: {range: [700, 900]}}
      design: {method: latin_hypercube, runs: 32}
      solver:
        template: wall.inp
        solve: ccx {job}
        responses:
          T: {file: job.dat, quantity: temperatures, place: COLD, along: time}
      calibrate:
        measured: thermocouple.csv    # the columns time and T
        unknowns: [conductivity, film]
        known: {furnace: 800}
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
docs/curves.md:
- |2
      solver:
        template: job.inp
        responses:
          T: {file: job.dat, quantity: temperatures, place: COLD, along: time}
          stress: {file: job.dat, quantity: mises, reduction: max, along: time}
          profile: {file: job.frd, quantity: NDTEMP.T, time: 600, along: x}
- |
  studies:
    wall:
      factors: {k: {range: [1, 5]}, film: {range: [5, 60]}}
      responses: [T, max(T)]
      simulator: {function: model.py:simulate, along: time}
      optimise:
        objectives: {when(T >= 300): maximise}
        limits: {T(3000): {min: 350}}
- |
  studies:
    runs:
      table: runs.csv
      inputs: [k, film]
      responses: [T]
      along: time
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
docs/extending.md:
- |
  studies:
    wall:
      factors: {k: {range: [1, 5]}, film: {range: [5, 60]}}
      responses: [flux]
      simulator: {function: model.py:simulate, properties: {thickness: 0.08}}
- |
  studies:
    wall:
      table: measured.csv
      inputs: [film]
      responses: [flux]
      physics: {function: model.py:simulate, constants: {k: [0.5, 10]}}
docs/ladle-model.md:
- |
  simulator:
    name: ladle
    properties:
      layers: {working: {joint: 0.001}}
      cycle: {melt: {duration: 7200}}
docs/methods.md:
- |2
      whole: {depth: false}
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
docs/report.md:
- |2
      network: {hidden: 5}
      open_choices:
        choices:
          Trainer:
            Bayesian regularisation: {network: {trainer: trainbr}}
          Inputs:
            without the depth: {inputs: [speed, feed, tool]}
          Seed:
            the best on the test rows: {leak: best_seed}
docs/reproduction.md:
- |2
      table: supplement.xlsx
- |2
      always_train: {column: boundary, equals: 1}
docs/search.md:
- |
  studies:
    web:
      factors: {t: {range: [4, 12]}, h: {range: [30, 80]}, load: {range: [600, 1400]}}
      design: {method: latin_hypercube, runs: 16}
      responses: [mass, stress]
      simulator: {function: model.py:web}
      optimise:
        objectives: {mass: minimise}
        limits: {stress: {max: 120, probability: 0.99}}
        for_each: {load: [1000]}    # a load is no choice, but it must be a factor to scatter
        budget: 40                  # runs in all, the design's included
        runs_per_round: 4           # as many as you can solve side by side
      scatter: {t: {uniform: 3%}, load: {normal: 10%}}
- |2
      scatter: {speed: {normal: 2%}, depth: {uniform: 0.1}}
      scatter_at: [{speed: 150, feed: 0.2, depth: 1.5, tool: cermet}]
docs/solver-output.md:
- |2
      solver:
        template: job.inp
        responses:
          stress: {file: job.dat, quantity: mises, reduction: max, scale: 1.0e-6}
          f1: {file: job.dat, quantity: frequency, mode: 1}
          tip: {file: job.rpt, quantity: U2, step: Push, time: 600, part: ARM-1, node: 2}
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
        responses:
          shell_temperature: {file: job.dat, quantity: temperatures, place: OUTER, reduction: max, frames: last}
- |
  studies:
    old_runs:
      table: runs.xlsx
      inputs: [k, film]
      solver:
        folders: folder    # the column's name
        responses:
          T: {file: "*.dat", quantity: temperatures, place: COLD}
- |
  solve: >-
    unset SLURM_GTIDS;
    abaqus job={job} input={deck} cpus={threads} mp_mode=threads memory="{memory_mb} mb" interactive
  extract: flock {project}/.viewer.lock abaqus viewer noGUI=write_report.py -- {job}.odb
  extract_needs: [write_report.py]
  responses:
    shell_temperature: {file: temperature.rpt, quantity: NT11, node: 27}
    hoop_stress: {file: stress.rpt, quantity: S.S33, reduction: max, scale: 1.0e-6}
docs/validation.md:
- |2
      group: batch
docs/worksheets.md:
- |2
      replicates: {roughness: [Ra1, Ra2, Ra3]}
- |2
      blocks: day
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
        # Abaqus's MPI hangs on SLURM_GTIDS. Threads keep a run to its node, and `memory` to its share of that.
        solve: >-
          unset SLURM_GTIDS;
          abaqus job={job} input={deck} cpus={threads} mp_mode=threads memory="{memory_mb} mb" interactive
        # The viewer takes a seat of its own, apart from the solver's tokens. The lock keeps that to one.
        extract: flock {project}/.viewer.lock abaqus viewer noGUI=write_report.py -- {job}.odb
        extract_needs: [write_report.py]
        responses:
          shell_temperature: {file: temperature.rpt, quantity: NT11, node: 27}
          hoop_stress: {file: stress.rpt, quantity: S.S33, reduction: max, scale: 1.0e-6}
        minutes: 30
        licences: {available: 10, per_run: 5, pool: abaqus}
        # On a cluster:
        # partition: batch
        # modules: [abaqus]
examples/bracket/config.yaml:
- |
  # A bracket with a static, a frequency and a buckling step, solved by CalculiX. With `ccx` on the PATH:
  #
  #     tundish run bracket_pilot    # one run, and its five responses
  #     tundish run                  # the study, and the search for the lightest bracket
  #
  # `tundish inspect` lists what else a run's job.dat offers. docs/solver.md explains each key.
  studies:
    bracket:
      title: Tapered bracket
      factors:
        t: {range: [4, 12]}
        h: {range: [30, 80]}
        taper: {range: [0.3, 1]}   # height at the tip, over that at the root
        material: {levels: [STEEL, ALU, TI]}
      design: {method: latin_hypercube, runs: 16}
      labels: {t: Thickness, h: Root height, taper: Taper, material: Material, mass: Mass, stress: Stress,
               tip: Deflection, frequency: First frequency, buckling: Buckling factor}
      units: {t: mm, h: mm, mass: kg, stress: MPa, tip: mm, frequency: Hz}

      solver:
        template: bracket.inp
        expressions:
          load: 1000
          h1: h
          h2: h * (1 - 1/7 * (1 - taper))
          h3: h * (1 - 2/7 * (1 - taper))
          h4: h * (1 - 3/7 * (1 - taper))
          h5: h * (1 - 4/7 * (1 - taper))
          h6: h * (1 - 5/7 * (1 - taper))
          h7: h * (1 - 6/7 * (1 - taper))
          h8: h * taper
        solve: ccx {job}
        environment: builtin:calculix.yaml  # supplies ccx under `--sdm conda`
        minutes: 5
        responses:
          mass: {file: job.dat, quantity: total mass, scale: 1000}
          stress: {file: job.dat, quantity: mises, reduction: max}
          tip: {file: job.dat, quantity: displacements.magnitude, place: TIP}
          frequency: {file: job.dat, quantity: frequency, mode: 1}
          buckling: {file: job.dat, quantity: buckling_factor, mode: 1}

      optimise:
        objectives: {mass: minimise}
        limits: {stress: {max: 120}, tip: {max: 2.5}, frequency: {min: 45}, buckling: {min: 4}}
        budget: 36
      scatter: {t: {uniform: 3%}, h: {normal: 0.3}}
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
        responses:  # syy is the hoop stress, in Pa: the deck prints in cylindrical axes
          end_temperature: {file: job.dat, quantity: temperatures, place: COLD_NODES, reduction: max, frames: last}
          tensile_stress: {file: job.dat, quantity: syy, place: COLD_FACE, reduction: max, scale: 1.0e-6}
          compressive_stress: {file: job.dat, quantity: syy, place: HOT_FACE, reduction: min, scale: -1.0e-6}
examples/quench/config.yaml:
- |
  # A paper outside the package. docs/extending.md explains the folder. Here, type `tundish run`.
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
examples/thermocouple/config.yaml:
- |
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
tundish init:
- |
  # Run this with `tundish run`. docs/config.md lists every key.
  seed: 1
  studies:
    weld:
      table: weld.csv
      # Keep only what is set before a run. A result here would flatter the model.
      inputs:
        - a
        - b
      responses: [Depth]
      replicates: {Depth: [D1, D2]}
      design: {goals: {Depth: smaller}}
      # group: batch  # rows with one value of this column are held out together
      # missing: drop  # leave out rows with empty or failed cells, and list them in the report
      # categorical: [machine]  # inputs whose numbers are only codes
      # sweep: {hidden: {from: 1, to: 12}}  # leave-one-out errors of a single network, by its size
      # optimise: {objectives: {Depth: minimise}}
report.html:
- |
  seed: 1
  studies:
    mine:
      table: runs.csv
      missing: stop
      inputs: [a, b]
      responses: [y]
      bounds:
        y: [0, 9]
      whole: {a: false}
      factors:
        a:
          range: [0, 1]
          scale: linear
        b:
          range: [0, 1]
          scale: linear
      design:
        method: orthogonal_array
        inner: 1
        axial: rotatable
        centre_points: 3
        replicates: 2
        seed: 1
        goals: {y: larger}
      anova: {contributions: plain}
      validation: {leave_one_out_up_to: 30, folds: 10}
      optimise:
        objectives: {y: maximise}
        expressions: {}
        limits: {}
        catalogue:
          a: [0.2, 0.5]
        for_each: {}
        proposals: 30
        runs_per_round: 4
        run_solver: false
      propose: {runs: 16}
