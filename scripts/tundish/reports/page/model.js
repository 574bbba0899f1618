// Evaluates a stored model, as tundish.models does.
const dot = (a, b) => a.reduce((sum, value, k) => sum + value * b[k], 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const gap = (a, b, mask) =>
  Math.sqrt(a.reduce((sum, value, k) => sum + ((value - b[k]) * (mask ? mask[k] : 1)) ** 2, 0));

function featuresOf(encoding, x) {
  return encoding.column.map((column, k) => {
    const floor = encoding.floor[k];
    let value = encoding.level[k] < 0 ? x[column] : Number(x[column] === encoding.level[k]);
    if (floor > 0) value = Math.log(Math.max(value, floor)) + Math.min(value - floor, 0) / floor;
    return value * encoding.slope[k] + encoding.offset[k];
  });
}

const shapes = {
  network: (shape, features) =>
    dot(shape.slopes.map((row, k) => Math.tanh(dot(row, features) + shape.biases[k])), shape.outputs) +
    shape.constant,
  gaussian_process(shape, features) {
    const point = features.map((value, k) => value * shape.rates[k]);
    const bumps = shape.points.map((other) => {
      const distance = gap(point, other), r = Math.sqrt(5) * distance;
      return shape.smooth ? Math.exp(-distance * distance / 2) : (1 + r + r * r / 3) * Math.exp(-r);
    });
    return dot(bumps, shape.heights) + dot(features, shape.trend) + shape.constant;
  },
  polynomial: (shape, features) =>
    dot(shape.factors.map((row) => row.reduce((p, k) => (k ? p * features[k - 1] : p), 1)), shape.coefficients),
};

function termValue({ encoding, shape, output }, x) {
  if (!Object.hasOwn(shapes, shape.type)) throw new Error(`A term has the unknown kind ${shape.type}.`);
  const raw = shapes[shape.type](shape, featuresOf(encoding, x));
  return output.log ? Math.exp(Math.min(raw, 5) * output.scale + output.centre) : raw * output.scale + output.centre;
}

function locate(domain, x) {
  const point = featuresOf(domain.encoding, x);
  const nearest = (mask) => Math.min(...domain.anchors.map((anchor) => gap(point, anchor, mask)));
  const distance = nearest(), fresh = Number(distance > 1e-9);
  const excess = x.map((value, k) => {
    const low = domain.low[k], high = domain.high[k];
    return high > low ? fresh * Math.max(low - value, value - high, 0) / (high - low) : Number(value !== low);
  });
  const ties = domain.ties.map((tie) => fresh * Math.max(Math.abs(dot(point, tie.weights) - tie.centre) - tie.slack, 0));
  const fractions = x.map((value, k) => Math.abs(value - Math.round(value)) * domain.counts[k]);
  const outside = Math.hypot(...excess), far = Math.max(distance - domain.reach, 0);
  const untied = ties.reduce((sum, value) => sum + value, 0), rare = fresh * distance * dot(point, domain.rarity);
  const step = domain.condition_step;
  return {
    point,
    distance: Math.min(distance, domain.reach),
    beyond: far ** 2 + outside ** 2 + untied + rare,
    novelty: step > 0 ? Math.min(nearest(domain.condition) / step, 1) : 1,
    extrapolating: Math.max(outside - domain.slack, untied, rare, far, ...fractions) > 1e-9,
    faults: { excess, ties, fractions, rare },
  };
}

// The setting with its movable inputs shifted as little as will keep the ties.
function settle({ ties, encoding, low, high }, setting, movable) {
  const x = [...setting];
  for (let sweep = 0; sweep < 60; sweep++) {
    for (const tie of ties) {
      const off = dot(featuresOf(encoding, x), tie.weights) - tie.centre;
      const size = Math.abs(off) - (tie.total ? 0 : tie.slack / 1.3);
      const push = encoding.column.map((k, f) => {
        const way = -Math.sign(off) * tie.weights[f] * (movable[k] && encoding.level[f] < 0);
        return (way > 0 ? x[k] < high[k] : x[k] > low[k]) ? way : 0;
      });
      if (size < 1e-13) continue;
      encoding.column.forEach((k, f) => {
        if (push[f]) x[k] = clamp(x[k] + push[f] * size / dot(push, push) / encoding.slope[f], low[k], high[k]);
      });
    }
  }
  return x;
}

const bounded = ({ bounds }, value) => (bounds.length ? clamp(value, ...bounds) : value);
const withInterval = (response, [value, half]) =>
  ({ value, low: bounded(response, value - half), high: bounded(response, value + half) });

// Its value, and the half-width of its interval.
function responseAt(response, x, { point, distance, beyond, novelty }) {
  const { terms, interval } = response, own = terms.map((term) => termValue(term, x));
  const offCentre = point.reduce((sum, feature) => sum + (clamp(feature, 0, 1) - 0.5) ** 2, 0);
  const blend = dot(own, terms.map((term) => term.weight)), value = bounded(response, blend);
  const disagreement = Math.sqrt(dot(own.map((part) => (part - blend) ** 2), terms.map((term) => term.voice)));
  const [known, unknown] = [interval.row, interval.group].map((band) => Math.hypot(
    band.scale * Math.max(value, band.floor) ** band.power * (1 + band.growth * distance ** 2),
    band.disagreement * (disagreement * (1 + band.rim * offCentre)) ** band.softening));
  const calibrated = (known + novelty * (unknown - known)) * Math.exp(dot(point, interval.by_level));
  const between = interval.gaps.map(({ column, power, floor, stations, widths }) =>
    Math.max(value, floor) ** power * profile(stations, widths, x[column]));
  return [value, Math.hypot(calibrated, ...between) + interval.spread * beyond];
}

function profile(stations, values, place) {
  let before = 0, after = stations.length - 1;
  while (after - before > 1) {
    const middle = (before + after) >> 1;
    if (stations[middle] <= place) before = middle; else after = middle;
  }
  const share = clamp((place - stations[before]) / (stations[after] - stations[before]), 0, 1);
  return values[before] + share * (values[after] - values[before]);
}

// One setting's curve at these stations. `beyond` is above 0 where no run near it has the station.
function predictCurve(model, curve, x, asked) {
  const { ends: [first, last], stations, spans, parts } = curve, slack = 1e-6 * (last - first);
  const position = locate(model.domain, x), distances = spans.anchors.map((anchor) => gap(position.point, anchor));
  const clock = curve.clock.map((each) => responseAt(each, x, position));
  const fixed = parts.map(({ score }) =>
    score.terms.every((term) => Math.max(...term.encoding.column) < x.length) && responseAt(score, x, position));
  return asked.map((at) => {
    let place = clamp(at, first, last), doubt = 0;
    let beyond = 5 * Math.max(Math.abs(at - place) - slack, 0) / (last - first);
    if (distances.length) {
      const having = distances.filter((_, k) => spans.first[k] - slack <= at && at <= spans.last[k] + slack);
      beyond += clamp(Math.min(...having) - Math.max(Math.min(...distances), model.domain.reach) - 1e-6, 0, 1);
    }
    const scores = parts.map(({ score }, k) => fixed[k] || responseAt(score, [...x, place], position));
    if (clock.length) {
      const [[shift, shiftHalf], [log, logHalf]] = clock, rate = Math.exp(-clamp(log, -30, 30));
      place = (place - shift) * rate;
      doubt = Math.hypot(shiftHalf * rate, place * logHalf);
    }
    const [value, before, after] = [place, place - doubt, place + doubt].map((u) =>
      parts.reduce((sum, { shape }, k) => sum + scores[k][0] * profile(stations, shape, u), profile(stations, curve.mean, u)));
    const half = Math.hypot(Math.hypot(before - value, after - value) / Math.SQRT2, profile(stations, curve.left_out, place),
      ...parts.map(({ shape }, k) => scores[k][1] * profile(stations, shape, place)));
    const whole = half * profile(stations, curve.widening, place) + curve.spread * beyond;
    return { ...withInterval(curve, [bounded(curve, value), whole]), beyond };
  });
}

// `setting` has the inputs, then a station for each thing that curves run along. Curves follow the other responses.
function predict(model, setting) {
  const x = setting.slice(0, model.inputs.length), position = locate(model.domain, x), alongs = alongsOf(model);
  const responses = model.responses.map((response) => withInterval(response, responseAt(response, x, position)));
  const curves = model.curves.map((curve) =>
    predictCurve(model, curve, x, [setting[x.length + alongs.findIndex(({ name }) => name === curve.along.name)]])[0]);
  const unreached = model.curves.filter((_, k) => curves[k].beyond > 0);
  return {
    responses: [...responses, ...curves],
    extrapolating: position.extrapolating || unreached.length > 0,
    faults: { ...position.faults, unreached },
  };
}

function alongsOf(model) {
  return [...new Map(model.curves.map(({ along }) => [along.name, along])).values()];
}
