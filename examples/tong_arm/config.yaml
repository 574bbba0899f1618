# The cheapest tong arm that keeps to 60% of its yield stress. gmsh meshes each design anew, and CalculiX
# solves it. docs/fields.md describes the study. In this folder, with `ccx` on the PATH:
#
#     pip install gmsh
#     tundish run
studies:
  arm:
    title: Tong arm with a lightening hole
    factors:
      t: {range: [10, 30]}       # thickness
      H: {range: [90, 180]}      # height at the root
      hole: {range: [0.3, 0.8]}  # the hole's diameter, over the height there
      xh: {range: [90, 300]}     # its distance from the root
      grade: {table: grades.csv, properties: [E, rho]}
    design: {method: latin_hypercube, runs: 20}
    responses: [S, max(S), argmax_x(S), tip, mass]
    labels: {S: Von Mises stress, max(S): Peak stress, argmax_x(S): Place of the peak, tip: Sag of the tip}
    units: {t: mm, H: mm, xh: mm, x: mm, S: MPa, tip: mm, mass: kg, cost: EUR}

    solver:
      script: mesh_arm.py
      expressions: {size: 12}  # of the elements
      solve: ccx {job}
      minutes: 5
      responses:
        S: {file: job.frd, quantity: mises, over: mesh}
        tip: {file: job.dat, quantity: displacements.magnitude, place: TIP, reduction: max}
        mass: {file: job.dat, quantity: total mass, scale: 1000}

    optimise:
      expressions: {use: max(S) / yield, cost: mass * price}
      objectives: {cost: minimise}
      limits: {use: {max: 0.6}, tip: {max: 1.5}}
      budget: 40
