levels:
  type: object
  default: {}
  additionalProperties: {type: array, minItems: 1, uniqueItems: true, items: {type: [number, string]}}

optimise:
  type: object
  description: Find the best inputs on the recommended model. A gain counts only as far as the model is sure of it.
  additionalProperties: false
  required: [objectives]
  properties:
    objectives:
      type: object
      minProperties: 1
      description: "By response, input or expression: `minimise`, `maximise` or `{target: 5}`. Several give a Pareto set."
      additionalProperties:
        type: [string, object]
        if: {type: string}
        then: {enum: [minimise, maximise, minimize, maximize]}
        additionalProperties: false
        required: [target]
        properties:
          target: {type: number}
    expressions:
      type: object
      default: {}
      description: Named arithmetic on inputs and responses, such as a total thickness or a cost.
      additionalProperties: {type: string}
    limits:
      type: object
      default: {}
      description: "By response, input or expression: `{min: ..., max: ...}`. Met at the cautious end of the 90% interval."
      additionalProperties:
        type: object
        additionalProperties: false
        minProperties: 1
        properties:
          min: {type: number}
          max: {type: number}
    catalogue: {$ref: "#/levels", description: "By input, the only values that may be chosen."}
    for_each: {$ref: "#/levels", description: "By input, values to hold fixed. The search is repeated for each combination."}
    proposals: {type: integer, minimum: 1, maximum: 500, default: 30, description: The most points kept of a Pareto set.}
    run_solver: {type: boolean, default: false, description: Check the proposals with the study's outside solver. A built-in simulator always checks them.}

propose:
  type: object
  default: {}
  description: Which runs to make next.
  additionalProperties: false
  properties:
    runs: {type: integer, minimum: 1, maximum: 500, default: 16, description: How many to write to next_runs.csv.}
