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
