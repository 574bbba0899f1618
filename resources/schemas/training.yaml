interval:
  type: array
  minItems: 2
  maxItems: 2
  items: {type: number}

rows:
  type: object
  additionalProperties: false
  minProperties: 2
  maxProperties: 2
  dependentRequired: {column: [equals], equals: [column], from: [to], to: [from]}
  properties:
    column: {type: string, description: "Pick rows by this column, ..."}
    equals: {type: [string, number, boolean], description: ... where it has this value.}
    from: {type: integer, minimum: 1, description: "Or pick by position: the first row, ..."}
    to: {type: integer, minimum: 1, description: ... and the last.}

sizes:
  type: [array, object]
  description: "Hidden-layer sizes: a list, or `{from: 1, to: 20}`."
  minItems: 1
  uniqueItems: true
  items: {type: integer, minimum: 1, maximum: 200}
  additionalProperties: false
  required: [from, to]
  properties:
    from: {type: integer, minimum: 1}
    to: {type: integer, minimum: 1, maximum: 200}

limits:
  type: object
  additionalProperties: false
  properties:
    re_max: {type: number, exclusiveMinimum: 0, description: "Largest relative error allowed, as a fraction."}
    mre: {type: number, exclusiveMinimum: 0, description: "Mean relative error allowed, as a fraction."}
    b: {type: number, maximum: 1, description: Least coefficient of determination.}

network:
  type: object
  description: One network recipe. It is what sweeps and comparisons vary, and it is scored beside the recommended model as `paper`.
  additionalProperties: false
  properties:
    trainer: {type: string, default: trainlm, description: "traingdx, trainlm, trainscg, trainrp or trainbr."}
    hidden:
      type: [integer, object]
      default: 10
      minimum: 1
      maximum: 200
      additionalProperties: {type: integer, minimum: 1, maximum: 200}
      description: Hidden nodes, for all responses or by response.
    options:
      type: object
      default: {}
      additionalProperties: {type: number, minimum: 0}
      description: The trainer's options under MATLAB's names, such as `epochs`, `goal`, `lr`.
    input_range: {$ref: "#/interval", default: [-1, 1], description: Inputs are scaled to this range.}
    target_range: {$ref: "#/interval", default: [-1, 1], description: The response is scaled to this range.}
    precision: {enum: [float32, float64], default: float64, description: "float32 is faster, for the trainers that use gradients alone."}
    early_stopping: {type: number, minimum: 0, maximum: 0.5, default: 0, description: "The share of a fold's training rows set aside to stop on, after `max_fail` worse epochs."}
    genetic:
      type: [object, "null"]
      default: null
      description: Start from the winner of a genetic search. `{}` takes the defaults.
      additionalProperties: false
      properties:
        population: {type: integer, minimum: 2, default: 150, description: Individuals.}
        generations: {type: integer, minimum: 1, default: 100, description: Generations.}

sweep:
  type: object
  description: Train `network` at each size, leaving one row or group out at a time.
  additionalProperties: false
  required: [hidden]
  properties:
    hidden: {$ref: "#/sizes"}
    test: {enum: [new, row, group], default: new, description: "What is left out at a time. `new` is what validation finds a new setting to be: a row, a group, or the next stretch of a log."}
    repeats: {type: integer, minimum: 1, default: 1, description: Fits from different random starts.}
    criteria:
      type: object
      default: {}
      description: By response, the errors that a size must meet.
      additionalProperties: {$ref: "#/limits"}
    subsets:
      type: object
      default: {}
      description: By response, sets of inputs to train on.
      additionalProperties:
        type: object
        additionalProperties: false
        required: [hidden, inputs]
        properties:
          hidden: {$ref: "#/sizes"}
          inputs: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "config.yaml#/$defs/names"}, description: A list of input lists.}
    sufficient: {$ref: "#/limits", default: {re_max: 0.15, mre: 0.03, b: 0.9}, description: The errors at which a set of inputs suffices.}

comparisons:
  type: object
  default: {}
  description: Named experiments on `network`, each over many seeds.
  propertyNames:
    pattern: "^\\w+$"
    description: A comparison's name becomes a file name, so it holds only letters, digits and _.
  additionalProperties:
    type: object
    additionalProperties: false
    properties:
      vary: {type: string, description: "What differs: `hidden`, `trainer`, `population` (0 for no genetic start) or a trainer option such as `lr`."}
      values: {type: array, minItems: 1, uniqueItems: true, items: {type: [number, string]}, description: The values that it takes.}
      trainer: {type: string, description: Use this trainer in place of the network's.}
      test:
        type: [string, object]
        default: new
        description: "`new`, `row` or `group`, as for `sweep`. `{column: C, equals: V}` or `{from: 101, to: 123}` holds out those rows."
        if: {type: string}
        then: {enum: [new, row, group]}
        else: {$ref: "#/rows"}
      repeats: {type: integer, minimum: 1, default: 10, description: Seeds for each value.}
    dependentRequired: {vary: [values], values: [vary]}

validation:
  type: object
  default: {}
  description: The nested validation behind validation.csv.
  additionalProperties: false
  properties:
    leave_one_out_up_to: {type: integer, minimum: 0, default: 30, description: "Up to this many rows or groups, each is a fold."}
    folds: {type: integer, minimum: 2, default: 10, description: The number of folds beyond that.}
