// Whether a setting keeps the limits. Their arithmetic comes as steps, which tundish.report.traced lists.
const aims = stipulated.find(({ kind }) => kind === "limits") ?? { steps: [], quantities: [], crossings: [] };
for (const { variable } of aims.quantities) variable.unit = unitOf(variable);
const limited = aims.quantities.filter(({ limit }) => limit);
const neededResponses = [...new Set(aims.quantities.flatMap(({ responses }) => responses))];

// By their names in numpy.
const OPERATIONS = {
  ...Object.fromEntries(["sqrt", "exp", "log", "log10", "sin", "cos", "tan", "floor", "ceil"].map((name) => [name, Math[name]])),
  absolute: Math.abs, minimum: Math.min, maximum: Math.max, isnan: Number.isNaN, clip: clamp,
  add: (a, b) => a + b, subtract: (a, b) => a - b, multiply: (a, b) => a * b, divide: (a, b) => a / b,
  power: (a, b) => (a === 1 ? 1 : a ** b), negative: (a) => -a, positive: (a) => a,
  less: (a, b) => a < b, less_equal: (a, b) => a <= b, greater: (a, b) => a > b, greater_equal: (a, b) => a >= b,
  bitwise_or: (a, b) => a || b,
  where: (truth, a, b) => (truth ? a : b),
  fmin: (a, b) => (Number.isNaN(a) || b < a ? b : a), fmax: (a, b) => (Number.isNaN(a) || b > a ? b : a),
};

const compiledSteps = aims.steps.map(([name, a, b, c]) => {
  if (name === "number") return ((value) => () => value)(Number(a));
  if (name === "input") return (_, x) => x[a];
  if (name === "response") return (_, __, responses) => responses[a];
  if (name === "table") return (_, x) => Number(a[b.reduce((place, k) => place * inputs[k].levels.length + x[k], 0)]);
  const operation = OPERATIONS[name];
  if (b === undefined) return (done) => operation(done[a]);
  return c === undefined ? (done) => operation(done[a], done[b]) : (done) => operation(done[a], done[b], done[c]);
});

function workedOut(x, responses) {
  const done = new Float64Array(compiledSteps.length);
  compiledSteps.forEach((step, i) => { done[i] = step(done, x, responses); });
  return done;
}

// A crossing counts as past the end wherever its own curve stays short of the level, as in optimise/crossings.py.
function checkedCrossing(band, x, { response, curve, stations, sign, level, onward, pace }) {
  const points = predictCurve(model, model.curves[curve], x, stations), [near, far] = shown[response].variable.horizon;
  const closest = points.reduce((best, point) => (sign * point.value > sign * best.value ? point : best));
  const gaps = [closest.value, closest.low, closest.high].map((value) => sign * (level - value)), end = onward > 0 ? far : near;
  const [least, most] = [Math.min(...gaps), Math.max(...gaps)];
  const checked = (value, gap) => (gap > 0 ? end + onward * (gap * pace + Math.abs(end) * Number.EPSILON) : clamp(value, near, far));
  const [low, high] = [checked(band.low, onward > 0 ? least : most), checked(band.high, onward > 0 ? most : least)];
  return { ...band, value: checked(band.value, gaps[0]), low, high };
}

// `endsOf` gives any step's prediction and 90% interval. The responses' errors count as independent, as in `Aims.outlook`.
function outlookAt(x, readings) {
  const { position, extrapolating } = locate(model.domain, x), bands = [];
  for (const r of neededResponses) bands[r] = readings?.[r] ?? asReading(arithmetic.responses[r](x, ...position)());
  for (const crossing of aims.crossings) bands[crossing.response] = checkedCrossing(bands[crossing.response], x, crossing);
  const values = bands.map(({ value }) => value), centre = workedOut(x, values);
  const variants = neededResponses.map((r) => [bands[r].low, bands[r].high].map((end) => workedOut(x, Object.assign([...values], { [r]: end }))));
  function endsOf(step) {
    const value = centre[step], moves = variants.map((pair) => pair.map((done) => done[step] - value || 0));
    const reach = (pick) => Math.hypot(...moves.map((pair) => pick(...pair, 0)));
    return { value, low: value - reach(Math.min), high: value + reach(Math.max) };
  }
  let failure; // the charts never ask for it
  return { bands, centre, endsOf, extrapolating, get failure() { return failure ??= failureAt(x); } };
}

// What follows from the inputs alone needs no run near it.
const isUnsupported = ({ responses }, { bands }, outside) => responses.some((r) => outside || bands[r].beyond);

// A run that fails breaks every limit on a result.
const failureFor = ({ responses }, outlook) => (responses.length ? outlook.failure : NO_FAILURE);

const verdictOn = (quantity, outlook, outside) => Math.max(failureFor(quantity, outlook).verdict, verdictIfSolved(quantity, outlook, outside));

function verdictIfSolved(quantity, outlook, outside = outlook.extrapolating) {
  if (isUnsupported(quantity, outlook, outside)) return UNCERTAIN;
  return Math.max(...quantity.limit.sides.map(outlook.endsOf).map(({ low, high }) => (low > 0 ? BROKEN : high > 0 ? UNCERTAIN : HOLDS)));
}

// An expression's reading. One that rests on a bound has the least and the most that it can be.
function readingOf({ value, span, responses }, outlook) {
  const [least, most] = span.map((step) => outlook.centre[step]);
  return { ...outlook.endsOf(value), span: least < most ? [least, most] : null, exact: !responses.length };
}
