// The what-if panel. Names from the study are only ever set as text.
// The fields are its only state: every reading is worked out afresh from what they show.
const model = JSON.parse(document.getElementById("model").textContent);
const alongs = alongsOf(model), inputs = [...model.inputs, ...alongs], shown = [...model.responses, ...model.curves];
const endsOf = (along, end) => model.curves.filter((curve) => curve.along.name === along.name).map(({ ends }) => ends[end]);
const lows = [...model.domain.low, ...alongs.map((along) => Math.min(...endsOf(along, 0)))];
const highs = [...model.domain.high, ...alongs.map((along) => Math.max(...endsOf(along, 1)))];
const WIDTH = 200, HEIGHT = 86, LEFT = 36, TOP = 14, POINTS = inputs.length > 20 ? 9 : 25;
const titleOf = (variable) => (variable.label || variable.name) + (variable.unit ? ` (${variable.unit})` : "");
const short = (value, digits = 4) => String(Number(value.toPrecision(digits)));

function add(parent, tag, attributes = {}, text = "") {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const child = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

const isNumber = inputs.map((variable) => !variable.levels.length);
const tiedTo = (tie) => [...new Set(model.domain.encoding.column.filter((_, f) => tie.weights[f]))];
const tied = new Set(model.domain.ties.flatMap(tiedTo));
const rounded = (value, k) => {
  if (!isNumber[k] || highs[k] === lows[k]) return value;
  const unit = inputs[k].count ? 1 : 10 ** Math.floor(Math.log10(highs[k] - lows[k]) - 3);
  return clamp(Number((Math.round(value / unit) * unit).toPrecision(12)), lows[k], highs[k]);
};

// Input `held` stays. Those tied to it follow, and are rounded in turn so that the last makes up a sum.
function following(setting, held) {
  const movable = isNumber.map((number, k) => number && k !== held && tied.has(k));
  const order = [...tied].filter((k) => movable[k]).sort((a, b) => inputs[b].count - inputs[a].count);
  let x = setting;
  for (const k of order) {
    x = settle(model.domain, x, movable);
    x[k] = k === order.at(-1) && !inputs[k].count ? Number(x[k].toPrecision(8)) : rounded(x[k], k);
    movable[k] = false;
  }
  return x;
}

// The middle of the region; or, if nothing was run near that, the run that is closest to it.
function start() {
  const { encoding, anchors, rarity } = model.domain;
  const common = (k) => encoding.level[encoding.column.findIndex((column, f) => column === k && !rarity[f])];
  const middle = following(isNumber.map((number, k) => (number ? rounded((lows[k] + highs[k]) / 2, k) : common(k))), -1);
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

const grids = inputs.map((variable, k) => {
  if (!isNumber[k]) return variable.levels.map((_, level) => level);
  const length = k < model.inputs.length ? POINTS : 200;
  const even = Array.from({ length }, (_, i) => lows[k] + (highs[k] - lows[k]) * i / (length - 1));
  return variable.count ? [...new Set(even.map(Math.round))] : even;
});

const panel = document.getElementById("panel");
const readings = add(panel, "div", { id: "readings" });
const outputs = shown.map(({ variable }) => {
  const box = add(readings, "div");
  add(box, "small", {}, titleOf(variable));
  return add(box, "output");
});
const flag = add(readings, "div", { id: "flag", role: "status" });
const controls = add(panel, "div", { id: "controls" });

const fields = [], sliders = [];
const charts = inputs.map((variable, k) => {
  const card = add(controls, "div");
  add(card, "label", { for: `input${k}` }, titleOf(variable));
  if (isNumber[k]) {
    // A field of type "number" would drop a decimal comma without a word.
    fields[k] = add(card, "input", { id: `input${k}`, type: "text", spellcheck: "false", autocomplete: "off" });
    const range = { min: lows[k], max: highs[k], step: variable.count ? 1 : "any", "aria-label": titleOf(variable) };
    sliders[k] = add(card, "input", { id: `slider${k}`, type: "range", autocomplete: "off", ...range });
    sliders[k].addEventListener("input", () => slide(k));
  } else {
    fields[k] = add(card, "select", { id: `input${k}`, autocomplete: "off" });
    variable.levels.forEach((level, value) => add(fields[k], "option", { value }, level));
  }
  for (const event of ["input", "change"]) fields[k].addEventListener(event, update);
  return shown.map(() => add(card, "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img" }));
});
const onScreen = () => fields.map((field) => parse(field.value));

function slide(k) {
  fields[k].value = rounded(Number(sliders[k].value), k);
  const setting = onScreen();
  if (tied.has(k) && setting.every(Number.isFinite)) {
    following(setting, k).forEach((value, i) => { if (value !== setting[i]) fields[i].value = value; });
  }
  update();
}

function whyFlagged({ excess, ties, fractions, rare, unreached }) {
  const names = (inputs) => inputs.map((k) => inputs[k].label || inputs[k].name).join(", ");
  const atFault = (amounts) => amounts.flatMap((amount, k) => (amount > 1e-9 ? [k] : []));
  const tie = model.domain.ties[atFault(ties)[0]];
  if (unreached.length) return `no run near this setting has this ${unreached[0].along.label || unreached[0].along.name}.`;
  if (atFault(fractions).length) return `whole numbers only for ${names(atFault(fractions))}.`;
  if (tie) return `${names(tiedTo(tie))} ${tie.total ? `add up to ${tie.total}` : "move together"} in the data.`;
  if (atFault(excess).length) return `outside the data's range of ${names(atFault(excess))}.`;
  return rare > 0 ? "the data have too few rows of this level." : "no row of the data is near this setting.";
}

function draw(svg, k, curve, at, here, [least, most], variable) {
  const first = grids[k][0], last = grids[k].at(-1);
  const across = (value) => LEFT + (WIDTH - LEFT - 5) * (value - first) / (last - first || 1);
  const up = (value) => HEIGHT - 5 - (HEIGHT - 5 - TOP) * (value - least) / (most - least || 1);
  const line = (key) => curve.map((point, i) => `${across(grids[k][i])},${up(point[key])}`);
  svg.replaceChildren();
  add(svg, "rect", { x: LEFT, y: TOP, width: WIDTH - LEFT - 5, height: HEIGHT - TOP - 5, fill: "none", stroke: "#ddd" });
  add(svg, "polygon", { points: [...line("low"), ...line("high").reverse()].join(" "), fill: "#0072b2", opacity: 0.2 });
  add(svg, "polyline", { points: line("value").join(" "), fill: "none", stroke: "#0072b2", "stroke-width": 1.5 });
  add(svg, "circle", { cx: across(at), cy: up(here.value), r: 3, fill: "#d55e00" });
  add(svg, "text", { x: LEFT, y: TOP - 4, fill: "#555" }, titleOf(variable));
  add(svg, "text", { x: LEFT - 3, y: TOP + 8, "text-anchor": "end", fill: "#555" }, short(most, 3));
  add(svg, "text", { x: LEFT - 3, y: HEIGHT - 5, "text-anchor": "end", fill: "#555" }, short(least, 3));
}

let drawing = 0;
function update() {
  const setting = onScreen(), unread = setting.findIndex((value) => typeof value === "string");
  cancelAnimationFrame(drawing);
  setting.forEach((value, k) => {
    fields[k].setAttribute("aria-invalid", typeof value === "string");
    if (sliders[k] && typeof value === "number") sliders[k].value = value;
  });
  const now = unread < 0 ? predict(model, setting) : null;
  if (!now?.responses.every(({ low, high }) => Number.isFinite(high - low))) {
    for (const output of outputs) {
      for (const key of Object.keys(output.dataset)) delete output.dataset[key];
      output.replaceChildren();
      add(output, "strong", {}, "–");
    }
    for (const svg of charts.flat()) svg.replaceChildren();
    flag.textContent = now ? "This setting is too far from the data." : `${titleOf(inputs[unread])} ${setting[unread]}`;
    return;
  }
  now.responses.forEach(({ value, low, high }, r) => {
    Object.assign(outputs[r].dataset, { value, low, high });
    outputs[r].replaceChildren();
    add(outputs[r], "strong", {}, short(value));
    add(outputs[r], "span", {}, ` (${short(low)} to ${short(high)})`);
  });
  flag.textContent = now.extrapolating ? `Extrapolating: ${whyFlagged(now.faults)}` : "";
  drawing = requestAnimationFrame(() => {
    const curves = grids.map((grid, k) => grid.map((value) => {
      const moved = setting.map((held, i) => (i === k ? value : held));
      return predict(model, tied.has(k) ? following(moved, k) : moved).responses;
    }));
    shown.forEach(({ variable }, r) => {
      const points = curves.flat().map((responses) => responses[r]);
      const scale = [Math.min(...points.map((p) => p.low)), Math.max(...points.map((p) => p.high))];
      curves.forEach((curve, k) =>
        draw(charts[k][r], k, curve.map((p) => p[r]), setting[k], now.responses[r], scale, variable));
    });
  });
}

start().forEach((value, k) => { fields[k].value = value; });
update();
// After Back or a reload, a browser may refill the fields, and tells no one.
addEventListener("pageshow", () => setTimeout(update));
