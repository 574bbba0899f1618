// Whether a run would fail, by the edge that optimise/boundary.py has learnt.
const edge = stipulated.find(({ kind }) => kind === "failures");
const whitener = edge?.features.map((_, k) => edge.whitener.slice(k * (k + 1) / 2, (k + 1) * (k + 2) / 2));
const [HOLDS, UNCERTAIN, BROKEN] = [0, 1, 2], NO_FAILURE = { verdict: HOLDS, isLikely: false };

function featuresForEdge(x) {
  const { column, level, floor, slope, offset, tables, table_of } = edge.encoding;
  return column.map((k, f) => {
    const value = table_of[f] >= 0 ? tables[table_of[f]].values[x[k]] : level[f] >= 0 ? Number(x[k] === level[f]) : x[k], above = Math.max(value, floor[f]);
    return (floor[f] > 0 ? Math.log(above) + (value - above) / floor[f] : value) * slope[f] + offset[f];
  });
}

// How far past the edge, in standard deviations of what is known of it.
function depthAt(x) {
  const { features, rates, trend, whitened } = edge, asked = featuresForEdge(x), { dot } = arithmetic;
  const between = features.map((run) => {
    const r = Math.sqrt(5 * run.reduce((total, value, f) => total + (rates[f] * (value - asked[f])) ** 2, 0));
    return trend * (1 + dot(run, asked)) + (1 + r + r * r / 3) * Math.exp(-r);
  });
  const learnt = whitener.map((row) => dot(row, between));
  return dot(learnt, whitened) / Math.sqrt(Math.max(1 + trend * (1 + dot(asked, asked)) - dot(learnt, learnt), 1e-12));
}

// As a verdict on the limit that every run has: that it gives its results. `isLikely` if it fails more often than not.
function failureAt(x) {
  if (!edge) return NO_FAILURE;
  const depth = depthAt(x), [before, past] = edge.gap;
  return { verdict: depth > past ? BROKEN : depth > -before ? UNCERTAIN : HOLDS, isLikely: depth > 0 };
}

// What the panel says of it, if anything. A run that failed by chance makes no edge, but is not kept quiet.
function failureSaid(x) {
  const { verdict } = failureAt(x), wasRun = edge?.failed.some((run) => run.every((value, k) => value === x[k]));
  if (wasRun) return { verdict: Math.max(verdict, UNCERTAIN), words: "has had a run that failed" };
  return { verdict, words: ["", "lies where runs may fail", "lies where runs fail"][verdict] };
}
