// What the small charts show: each reading as one input varies, and any measurements that belong there.
const POINTS = inputs.length > 20 ? 9 : 25, CURVE_POINTS = 200;
const measurements = stipulated.find(({ kind }) => kind === "measurements")?.records ?? [];
const grids = inputs.map((variable, k) => {
  if (!isNumber[k]) return variable.levels.map((_, level) => level);
  const length = k < model.inputs.length ? POINTS : CURVE_POINTS;
  const even = Array.from({ length }, (_, i) => valueAt(k, i / (length - 1)));
  return variable.count ? [...new Set(even.map(Math.round))] : even;
});
const hasChart = (k, { along }) => k < model.inputs.length || along?.name === inputs[k].name;

// By reading, its points.
function sweep(setting, k) {
  const placed = (points) => points.map((point, i) => ({ ...point, place: placeOn(k, grids[k][i]) }));
  if (k >= model.inputs.length) return charted.map((each) => hasChart(k, each) && placed(predictCurve(model, each, inputsOf(setting), grids[k])));
  const found = grids[k].map((value) => {
    const moved = movedTo(setting, { [k]: value });
    return (derived.length ? readingsAt(moved) : predict(model, moved)).responses;
  });
  return charted.map((_, r) => placed(found.map((responses) => responses[r])));
}

// How far a record's known inputs, other than `free`, are from the setting's.
const apart = ({ x }, setting, free) => Math.hypot(...x.map((value, k) => {
  if (value === null || k === free) return 0;
  return isNumber[k] ? shareOf(k, value) - shareOf(k, setting[k]) : value !== setting[k];
}));
const SAME_SETTING = 1e-6;

// A curve has the records that are nearest to the setting. A number has those that lie on its chart.
function recordsOn({ variable, along }, setting, k) {
  if (Boolean(along) !== k >= model.inputs.length) return [];
  const own = measurements.filter(({ response }) => response === variable.name), gaps = own.map((record) => apart(record, setting, k));
  const nearest = along ? gaps.reduce((a, b) => Math.min(a, b), Infinity) : 0;
  return own.filter((_, i) => gaps[i] <= nearest + SAME_SETTING);
}

function measuredOn(each, setting, k) {
  return recordsOn(each, setting, k).flatMap(({ x, points }) =>
    points.map(([at, value, leftOut]) => ({ place: placeOn(k, each.along ? at : x[k] ?? setting[k]), value, leftOut })));
}

function measurementNote(setting, k) {
  const records = charted.filter((each) => each.along && hasChart(k, each)).flatMap((each) => recordsOn(each, setting, k).slice(0, 1));
  return [...new Set(records.map((record) => {
    const known = record.x.flatMap((value, j) => (value === null ? [] : [withValue(j, value)]));
    const elsewhere = apart(record, setting) > SAME_SETTING ? ", which is not the setting on the screen" : "";
    return `The dots were measured${known.length ? ` at ${inWords(known)}` : ""}${elsewhere}.`;
  }))].join(" ");
}

// It takes in a limit that is near. One that is far would flatten the curves.
function scaleOf(points, { link }, limit) {
  if (link === "probit") return [0, 1];
  const values = points.flatMap(({ value, low = value, high = value }) => [low, high]).filter((value) => Number.isFinite(value) && (link !== "log" || value > 0));
  const least = values.reduce((a, b) => Math.min(a, b), Infinity), most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const own = link === "log" ? Math.log : (value) => value, reach = 2 * (own(most) - own(least)) || Infinity;
  const near = sidesOf(limit).map(([, value]) => value).filter((value) => own(value) > own(least) - reach && own(value) < own(most) + reach);
  return [Math.min(least, ...near), Math.max(most, ...near)];
}

// A log scale shows what happens near a limit that would lie at the very foot of the chart.
const isCramped = ([least, most], limit) => least > 0 && most > 20 * least && sidesOf(limit).some(([, value]) => value >= least && value < most / 10);

// `charts` are by input and reading. The setting on the screen is the first of the `cases`.
function drawAll(charts, cases) {
  const sweeps = cases.map(({ setting }) => inputs.map((_, k) => sweep(setting, k))), [{ setting }] = cases;
  const inWindow = inputs.map((_, k) => windowIn(setting, [k]));
  charted.forEach((each, r) => {
    const limit = limitOn(each.variable)?.limit, measured = inputs.map((_, k) => measuredOn(each, setting, k));
    const linesOf = (k) => sweeps.map((own) => own[k][r]), pointsOf = (k) => [...linesOf(k).flat(), ...measured[k].filter(({ leftOut }) => !leftOut)];
    const shared = scaleOf(model.inputs.flatMap((_, k) => pointsOf(k)), each, limit);
    inputs.forEach((_, k) => {
      if (!charts[k][r]) return;
      const marks = cases.map((own) => ({ place: placeOn(k, own.setting[k]), value: own.responses[r].value }));
      const scale = k < model.inputs.length ? shared : scaleOf(pointsOf(k), each, limit);
      const link = each.link || (isCramped(scale, limit) ? "log" : "");
      draw(charts[k][r], { k, variable: each.variable, link, limit, lines: linesOf(k), marks, current: setting[k], measured: measured[k], inWindow: inWindow[k], scale });
    });
  });
}

function chartKey(isKept) {
  return !charted.length ? [] : [
    ["curve", "prediction"], ["band", "90% interval"], ["here", "this setting"],
    isKept && ["here kept", "kept setting"], isKept && ["curve kept", "its prediction"],
    limited.length && ["limit", "limit"], windowKey, measurements.length && ["measured", "measured"],
    measurements.some(({ points }) => points.some(([, , leftOut]) => leftOut)) && ["left-out", "measured, but left out of the calibration"],
  ];
}
