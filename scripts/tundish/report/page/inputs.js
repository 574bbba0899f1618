// The panel's inputs: their ranges, steps and ties. Stations along curves count among them.
const alongs = alongsOf(model), inputs = [...model.inputs, ...alongs], shown = [...model.responses, ...model.curves];
const raised = (_, power) => [...power].map((sign) => "⁻⁻⁰¹²³⁴⁵⁶⁷⁸⁹"["-−0123456789".indexOf(sign)] ?? "").join("");
const unitOf = ({ unit }) => unit.replace(/\^(\([-−+]?\d+\)|\{[-−+]?\d+\}|[-−+]?\d+(?!\d|[.,/]\d))/g, raised);
for (const variable of [...inputs, ...shown.map((each) => each.variable)]) variable.unit = unitOf(variable);
const endsOf = (along, end) => model.curves.filter((curve) => curve.along.name === along.name).map(({ ends }) => ends[end]);
const lows = [...model.domain.low, ...alongs.map((along) => Math.min(...endsOf(along, 0)))];
const highs = [...model.domain.high, ...alongs.map((along) => Math.max(...endsOf(along, 1)))];
const labelOf = (variable) => variable.label || variable.name;
const measureOf = ({ outcome, unit }) => (outcome.length ? `chance of ${outcome[1]}` : unit);
const titleOf = (variable) => labelOf(variable) + (measureOf(variable) ? ` (${measureOf(variable)})` : "");
// From a million on, the zeros that fill a rounded number up would pass for digits.
const short = (value, digits = 4) => {
  const kept = Number(value.toPrecision(digits)), size = Math.abs(kept);
  const isWhole = Number.isInteger(value) && size < 1e9 && kept === value;
  return size >= Math.max(1e6, 10 ** digits) && !isWhole ? kept.toExponential().replace("+", "") : String(kept);
};
const asTyped = (value) => (Math.abs(value) < 1e9 ? String(value) : value.toExponential().replace("+", ""));
const percentOf = (share, digits = 6) => `${short(100 * share, digits)}%`;
const inputsOf = (setting) => setting.slice(0, model.inputs.length);
const written = (value, k) => (isNumber[k] ? String(value) : inputs[k].levels[value]);
const withValue = (k, value) => `${labelOf(inputs[k])} = ${isNumber[k] ? short(value, 6) : written(value, k)} ${inputs[k].unit}`.trim();

// "a, b and c". A line has to fit on a phone.
function inWords(parts, most = 4) {
  const named = parts.length > most ? [...parts.slice(0, most - 1), `${parts.length - most + 1} more`] : parts;
  return [named.slice(0, -1).join(", "), named.at(-1)].filter(Boolean).join(" and ");
}

const isNumber = inputs.map((variable) => !variable.levels.length);
const tiedTo = (tie) => [...new Set(model.domain.encoding.column.filter((_, f) => tie.weights[f]))];
const tied = new Set(model.domain.ties.flatMap(tiedTo));

// An input moves by ratios if it has `scale: log`, or spans decades.
const stipulated = JSON.parse(byId("panel-data").textContent), declaredLog = stipulated.find(({ kind }) => kind === "scales")?.log ?? [];
const isLog = inputs.map(({ name, count }, k) => k < model.inputs.length && lows[k] > 0 &&
  (declaredLog.includes(name) ? highs[k] > lows[k] : !count && highs[k] > 100 * lows[k]));
const valueAt = (k, share) => (share >= 1 ? highs[k] : isLog[k] ? lows[k] * (highs[k] / lows[k]) ** share : lows[k] + share * (highs[k] - lows[k]));
const shareOf = (k, value) => (isLog[k] ? Math.log(Math.max(value, 1e-300) / lows[k]) / Math.log(highs[k] / lows[k]) : (value - lows[k]) / (highs[k] - lows[k] || 1));

// 1, 2 or 5 times a power of ten, which makes 40 to 100 steps of the range.
function stepOf(k, value) {
  const most = isLog[k] ? Math.max(value, lows[k]) * Math.min(Math.log(highs[k] / lows[k]) / 40, 0.1) : (highs[k] - lows[k]) / 40;
  const decade = 10 ** Math.floor(Math.log10(most));
  const step = decade * [5, 2, 1].find((size) => size * decade <= most * (1 + 1e-9));
  return inputs[k].count ? Math.max(Math.round(step), 1) : step;
}

const rounded = (value, k) => {
  if (!isNumber[k] || highs[k] === lows[k]) return value;
  const unit = stepOf(k, value);
  if (value <= lows[k] || value >= highs[k]) return clamp(value, lows[k], highs[k]);
  return clamp(Number((Math.round(value / unit) * unit).toPrecision(12)), lows[k], highs[k]);
};

// With the fewest digits that leave it near enough.
const roundest = (value, isNear) => Array.from({ length: 12 }, (_, i) => Number(value.toPrecision(i + 1))).find(isNear) ?? value;

// The next round value, so many steps on.
function stepped(value, k, steps) {
  const unit = stepOf(k, value * (1 + 1e-9 * steps)), from = (steps > 0 ? Math.floor : Math.ceil)(value / unit + 1e-9 * Math.sign(steps));
  return rounded((from + steps) * unit, k);
}

// The inputs `held` stay. Those tied to them follow, and are rounded in turn so that the last makes up a sum.
function following(setting, held) {
  const movable = isNumber.map((number, k) => number && !held.includes(k) && tied.has(k));
  const order = [...tied].filter((k) => movable[k]).sort((a, b) => inputs[b].count - inputs[a].count);
  let x = setting;
  for (const k of order) {
    x = settle(model.domain, x, movable);
    x[k] = k === order.at(-1) && !inputs[k].count ? Number(x[k].toPrecision(8)) : rounded(x[k], k);
    movable[k] = false;
  }
  return x;
}

// `changes` are by input.
function movedTo(setting, changes) {
  const moved = Object.assign([...setting], changes), held = Object.keys(changes).map(Number);
  return held.some((k) => tied.has(k)) ? following(moved, held) : moved;
}

// The middle of the region; or, if nothing was run near that, the run that is closest to it.
function start() {
  const { encoding, anchors, rarity } = model.domain;
  const common = (k) => encoding.level[encoding.column.findIndex((column, f) => column === k && !rarity[f])];
  const middle = following(isNumber.map((number, k) => (number ? rounded(valueAt(k, 0.5), k) : common(k))), []);
  const { point, extrapolating } = locate(model.domain, middle.slice(0, model.inputs.length));
  if (!extrapolating) return middle;
  const run = anchors.reduce((best, anchor) => (gap(anchor, point) < gap(best, point) ? anchor : best));
  encoding.column.forEach((k, f) => {
    if (isNumber[k] && encoding.slope[f]) middle[k] = Number(((run[f] - encoding.offset[f]) / encoding.slope[f]).toPrecision(10));
    else if (run[f] === 1) middle[k] = encoding.level[f];
  });
  return middle;
}

// A number, or what is wrong with the text. Either mark may stand for the decimal one.
function parse(text) {
  const plain = text.trim().replaceAll("−", "-");
  if (!plain) return "is empty.";
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(plain)) {
    return `could mean ${plain.replace(",", ".")} or ${plain.replace(",", "")}. Type one of those.`;
  }
  const value = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain.replace(",", ".")) : NaN;
  return Number.isFinite(value) ? value : "is not a number.";
}

function whyFlagged({ excess, ties, fractions, rare, unreached }, setting) {
  const { encoding, anchors, rarity } = model.domain, point = featuresOf(encoding, setting);
  const names = (chosen) => inWords(chosen.map((k) => labelOf(inputs[k])));
  const atFault = (amounts) => amounts.flatMap((amount, k) => (amount > 1e-9 ? [k] : []));
  const tie = model.domain.ties[atFault(ties)[0]];
  if (atFault(fractions).length) return [atFault(fractions), `the data have only whole numbers for ${names(atFault(fractions))}.`];
  if (tie) return [tiedTo(tie), `${names(tiedTo(tie))} ${tie.total ? `add up to ${tie.total}` : "move together"} in the data.`];
  if (atFault(excess).length) {
    const ranges = atFault(excess).map((k) => `${names([k])} (${`${short(lows[k])} to ${short(highs[k])} ${inputs[k].unit}`.trim()})`);
    return [atFault(excess), `outside the data's range of ${inWords(ranges)}.`];
  }
  if (unreached.length && !unreached[0].along) return [[], `no run near this setting has a result for ${labelOf(unreached[0].variable)}.`];
  if (unreached.length) {
    const k = inputs.findIndex(({ name }) => name === unreached[0].along.name);
    return [[k], `no run near this setting reaches this ${names([k])}.`];
  }
  const unlike = model.domain.unlike.find(({ column, values }) => values[setting[column]] > 0);
  if (unlike) return [[unlike.column], `the properties of this ${names([unlike.column])} are unlike those that were run.`];
  if (rare > 0) {
    const k = encoding.column[point.findIndex((value, f) => value && rarity[f])];
    return [[k], `the data have too few runs with this ${names([k])}.`];
  }
  const run = anchors.reduce((best, anchor) => (gap(anchor, point) < gap(best, point) ? anchor : best));
  const gaps = point.map((value, f) => Math.abs(value - run[f])), k = encoding.column[gaps.indexOf(Math.max(...gaps))];
  return [[k], `no run with results is near this setting. The nearest one differs most in ${names([k])}.`];
}
