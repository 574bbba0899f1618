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
