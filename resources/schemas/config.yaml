$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [studies]
properties:
  seed:
    type: integer
    default: 1
    description: The root of every random stream.
  folds_per_job:
    type: integer
    minimum: 1
    description: Folds in one training job; 1 gives a job per fold. Unset, each stage sizes its jobs by their cost. It never changes a result.
  studies:
    type: object
    minProperties: 1
    description: One entry per study. Its name is a target, and its folder under results/.
    propertyNames:
      pattern: "^\\w[\\w-]*$"
      description: A study's name becomes a folder, so it holds only letters, digits, _ and -.
    additionalProperties: {$ref: "#/$defs/study"}

$defs:
  names:
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: string, minLength: 1}
  texts:
    type: object
    default: {}
    additionalProperties: {type: string}
  simulator_name: {enum: [ladle, pellet], description: The built-in simulator.}

  study:
    type: object
    additionalProperties: false
    properties:
      title: {type: string, description: The heading of the report.}
      paper: {enum: [ladle, pellet], description: Also rebuild this paper's tables and figures and check its claims.}
      table: {type: string, minLength: 1, description: "A table of results: CSV, TSV, aligned text or xlsx. The path is relative to the folder that you run in."}
      sheet: {type: string, description: "The workbook's sheet, where more than one could be meant."}
      decimal: {enum: [".", ","], description: "The table's decimal mark, where the file does not show it."}
      missing: {enum: [stop, drop], default: stop, description: "With `drop`, rows with an empty or failed value are left out and listed in the report."}
      inputs: {$ref: "#/$defs/names", description: The input columns. A designed study uses its factors.}
      responses: {$ref: "#/$defs/names", description: The response columns.}
      categorical: {$ref: "#/$defs/names", description: "Inputs whose numbers are only codes. Text columns are categorical anyway."}
      labels: {$ref: "#/$defs/texts", description: "Axis labels, by input or response."}
      units: {$ref: "#/$defs/texts", description: "Units, by input or response. They override the table's."}
      bounds:
        type: object
        default: {}
        description: "By response, [least, most] that it can physically be. Predictions and intervals stay within them."
        additionalProperties: {$ref: "training.yaml#/interval"}
      whole:
        type: object
        default: {}
        description: "By input, `true` for a count and `false` for a quantity, where the guess from its name, unit and values is wrong."
        additionalProperties: {type: boolean}
      confirmed:
        type: object
        default: {}
        description: By column, values that are right although they are orders of magnitude from the others.
        additionalProperties: {type: array, items: {type: number}}
      group: {type: string, description: A column whose equal values mark rows that are held out together. Curves and replicates are found without it.}
      always_train: {$ref: "training.yaml#/rows", description: Rows that are trained on in every fold and never tested.}
      factors: {$ref: "design.yaml#/factors"}
      design: {$ref: "design.yaml#/design"}
      extra_runs: {$ref: "design.yaml#/extra_runs"}
      simulator:
        type: object
        description: Get the design's results from a built-in simulator.
        additionalProperties: false
        required: [name]
        properties:
          name: {$ref: "#/$defs/simulator_name"}
          properties: {type: object, default: {}, description: The simulator's assumed properties.}
      solver: {$ref: "solver.yaml"}
      physics:
        type: object
        description: Calibrate a built-in simulator on the table, and build the recommended model on its runs.
        additionalProperties: false
        required: [name, ranges]
        properties:
          name: {$ref: "#/$defs/simulator_name"}
          properties: {type: object, default: {}, description: The simulator's assumed properties.}
          ranges:
            type: object
            description: "[low, high] of each input: the region in which the calibrated simulator is run."
            additionalProperties: {$ref: "training.yaml#/interval"}
          along: {type: string, description: "The input along which one simulation gives a whole curve."}
          runs: {type: integer, minimum: 16, default: 96, description: Simulations of the calibrated model that train the surrogate.}
      network: {$ref: "training.yaml#/network"}
      sweep: {$ref: "training.yaml#/sweep"}
      comparisons: {$ref: "training.yaml#/comparisons"}
      validation: {$ref: "training.yaml#/validation"}
      optimise: {$ref: "questions.yaml#/optimise"}
      propose: {$ref: "questions.yaml#/propose"}
