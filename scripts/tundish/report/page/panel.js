// The what-if panel. The fields and the kept setting are its only state: every reading is worked out afresh.
const POINTS = inputs.length > 20 ? 9 : 25, CURVE_POINTS = 200;
const KEY_STEPS = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1, PageUp: 10, PageDown: -10 };
const loadable = JSON.parse(byId("settings").textContent);
const grids = inputs.map((variable, k) => {
  if (!isNumber[k]) return variable.levels.map((_, level) => level);
  const length = k < model.inputs.length ? POINTS : CURVE_POINTS;
  const even = Array.from({ length }, (_, i) => valueAt(k, i / (length - 1)));
  return variable.count ? [...new Set(even.map(Math.round))] : even;
});
let kept = null; // its inputs alone: it is always read at the stations on the screen

const tools = add(byId("panel"), "div", { id: "tools" });
const loader = add(add(tools, "label", {}, "Load "), "select", { id: "load", autocomplete: "off" });
add(loader, "option", { value: "" }, "a proposal or a run");
loadable.forEach(({ title, runs }, g) => {
  const group = add(loader, "optgroup", { label: title });
  runs.forEach((run, r) => add(group, "option", { value: `${g} ${r}` }, run));
});
const button = (id, text, act) => {
  add(tools, "button", { id, type: "button" }, text).addEventListener("click", () => { act(); changed(); });
};
button("keep", "Keep to compare", () => { kept = inputsOf(onScreen()); });
button("swap", "Swap with kept", () => { const now = inputsOf(onScreen()); show(kept); kept = now; });
button("forget", "Forget kept", () => { kept = null; byId("keep").focus(); });
button("reset", "Reset", () => show(start()));

const readings = add(byId("panel"), "div", { id: "readings" });
// The values may have to scroll. The flags stand outside them, so that they are always in sight.
// A long flag scrolls too, or it would leave the values no room.
const values = add(readings, "div", { id: "values" });
const outputs = shown.map(() => {
  const box = add(values, "div");
  return { title: add(box, "small"), reading: add(box, "output"), beside: add(box, "small", { class: "beside" }) };
});
const flags = add(readings, "div", { id: "flags", role: "status" });
const flag = add(flags, "div", { id: "flag" }), keptFlag = add(flags, "div", { id: "kept-flag" });
add(byId("panel"), "div", { id: "pictures" });
const followers = []; // are told each new setting, or null
const controls = add(byId("panel"), "div", { id: "controls" });
const fields = [], sliders = [], notes = [];
const charts = inputs.map((variable, k) => {
  const isStation = k >= model.inputs.length, card = add(controls, "div", { class: isStation ? "station" : "" });
  add(card, "label", { for: `input${k}` }, titleOf(variable));
  if (isNumber[k]) {
    // A field of type "number" would drop a decimal comma without a word.
    const field = { type: "text", spellcheck: "false", autocomplete: "off", "aria-describedby": `note${k}` };
    fields[k] = add(card, "input", { id: `input${k}`, ...field });
    const range = { min: 0, max: 1, step: "any", "aria-label": titleOf(variable) };
    sliders[k] = add(card, "input", { id: `slider${k}`, type: "range", autocomplete: "off", ...range });
    sliders[k].addEventListener("input", () => move(k, rounded(valueAt(k, Number(sliders[k].value)), k)));
    for (const control of [fields[k], sliders[k]]) control.addEventListener("keydown", (event) => press(event, k));
  } else {
    fields[k] = add(card, "select", { id: `input${k}`, autocomplete: "off" });
    variable.levels.forEach((level, value) => add(fields[k], "option", { value }, level));
  }
  notes[k] = add(card, "small", { id: `note${k}` });
  for (const event of ["input", "change"]) fields[k].addEventListener(event, changed);
  const viewBox = isStation ? (narrow.matches ? "0 0 300 170" : "0 0 520 190") : "0 0 200 96";
  return shown.map(({ along }) => (!isStation || along?.name === variable.name) && add(card, "svg", { viewBox, role: "img" }));
});

const onScreen = () => fields.map((field) => parse(field.value));
const inputsOf = (setting) => setting.slice(0, model.inputs.length);
const isWhole = (setting) => setting.every(Number.isFinite);
const show = (setting) => setting.forEach((value, k) => { fields[k].value = value; });
const written = (value, k) => (isNumber[k] ? String(value) : inputs[k].levels[value]);

function move(k, value) {
  fields[k].value = value;
  if (tied.has(k) && isWhole(onScreen())) show(following(onScreen(), k));
  changed();
}

function press(event, k) {
  const steps = KEY_STEPS[event.key], value = onScreen()[k], inText = event.target === fields[k];
  if (!steps || !Number.isFinite(value) || lows[k] === highs[k] || (inText && /Left|Right/.test(event.key))) return;
  event.preventDefault();
  move(k, stepped(value, k, steps));
}

function loaded() {
  const [g, r] = loader.value.split(" ");
  return loader.value && { run: loadable[g].runs[r], x: loadable[g].x[r], actual: loadable[g].actual[r] };
}
loader.addEventListener("change", () => { if (loader.value) show(loaded().x); changed(); });

// The least and the most that a value can be. Past its horizon, a crossing is only a bound.
function spanOf(r, value) {
  const [near, far] = shown[r].variable.horizon;
  return value > far ? [far, Infinity] : value < near ? [-Infinity, near] : [value, value];
}

// A run's result may come as it was typed: a word, or a bound.
function stated(r, value) {
  if (typeof value === "string") return value;
  if (shown[r].link === "probit") return value.toFixed(3);
  const [least, most] = spanOf(r, value);
  return least === most ? short(value) : most === Infinity ? `>${short(least)}` : `<${short(most)}`;
}
const statedInterval = (r, { low, high }) => `(${stated(r, low)} to ${stated(r, high)})`;

function statedChange(r, from, to) {
  const [a, b] = [spanOf(r, from), spanOf(r, to)], least = b[0] - a[1], most = b[1] - a[0];
  const signed = (change) => `${change < 0 ? "−" : "+"}${short(Math.abs(change), 3)}`;
  if (least === most) return shown[r].link === "log" ? `×${short(to / from, 3)}` : signed(least);
  return least > -Infinity ? `>${signed(least)}` : most < Infinity ? `<${signed(most)}` : "unknown";
}

function besideReading(r, now, before) {
  const actual = loaded()?.actual?.[r], parts = actual == null ? [] : [`run ${loaded().run} gave ${stated(r, actual)}`];
  if (before) {
    parts.push(`kept ${stated(r, before.value)} ${statedInterval(r, before)}, change ${statedChange(r, before.value, now.value)}`);
  }
  return parts.join("; ");
}

function titleAt({ variable, along }, setting) {
  if (!along) return titleOf(variable);
  const at = setting[inputs.findIndex(({ name }) => name === along.name)];
  return `${titleOf(variable)}, at ${Number.isFinite(at) ? `${labelOf(along)} ${at} ${along.unit}`.trim() : `this ${labelOf(along)}`}`;
}

function sweep(setting, k) {
  const shares = grids[k].map((value) => shareOf(k, value)), x = inputsOf(setting);
  const withShares = (points) => points && points.map((point, i) => ({ ...point, share: shares[i] }));
  if (k >= model.inputs.length) {
    return shown.map((each, r) => withShares(charts[k][r] && predictCurve(model, each, x, grids[k])));
  }
  const found = grids[k].map((value) => {
    const moved = setting.map((held, i) => (i === k ? value : held));
    return predict(model, tied.has(k) ? following(moved, k) : moved).responses;
  });
  return shown.map((_, r) => withShares(found.map((responses) => responses[r])));
}

function drawAll(cases) {
  const sweeps = cases.map(({ setting }) => inputs.map((_, k) => sweep(setting, k)));
  const scaleOf = (points) => [Math.min(...points.map((p) => p.low)), Math.max(...points.map((p) => p.high))];
  shown.forEach(({ variable, link }, r) => {
    const linesOf = (k) => sweeps.map((own) => own[k][r]), shared = scaleOf(model.inputs.flatMap((_, k) => linesOf(k).flat()));
    inputs.forEach((_, k) => {
      const marks = cases.map(({ setting, responses }) => ({ share: shareOf(k, setting[k]), value: responses[r].value }));
      const lines = linesOf(k), scale = () => (k < model.inputs.length ? shared : scaleOf(lines.flat()));
      if (charts[k][r]) draw(charts[k][r], { k, variable, link, lines, marks, scale: link === "probit" ? [0, 1] : scale() });
    });
  });
}

// A setting with its responses, if it has any; the inputs at fault; and what is wrong with it.
function assessed(setting) {
  const unread = setting.findIndex((value) => typeof value === "string");
  if (unread >= 0) return { faulty: [], why: `${titleOf(inputs[unread])} ${setting[unread]}` };
  const { responses, extrapolating, faults } = predict(model, setting);
  if (!responses.every(({ low, high }) => Number.isFinite(high - low))) return { faulty: [], why: "This setting is too far from the data." };
  const [faulty, why] = extrapolating ? whyFlagged(faults, setting) : [[], ""];
  return { setting, responses, faulty, why: why && `Extrapolating: ${why}` };
}

let drawing = 0;
function update() {
  const setting = onScreen(), stations = setting.slice(model.inputs.length);
  cancelAnimationFrame(drawing);
  if (loader.value && loaded().x.some((value, k) => value !== setting[k])) loader.value = "";
  const now = assessed(setting), before = kept && isWhole(stations) ? assessed([...kept, ...stations]) : null;
  const usable = Boolean(now.responses);
  setting.forEach((value, k) => {
    fields[k].setAttribute("aria-invalid", typeof value === "string" || now.faulty.includes(k));
    const range = isNumber[k] ? [`runs cover ${short(lows[k])} to ${short(highs[k])}`] : [], other = kept?.[k] ?? value;
    notes[k].textContent = [...range, ...(other !== value ? [`kept ${written(other, k)}`] : [])].join("; ");
    if (sliders[k] && typeof value === "number") sliders[k].value = shareOf(k, value);
    sliders[k]?.setAttribute("aria-valuetext", fields[k].value);
  });
  [byId("keep").disabled, byId("swap").disabled, byId("forget").disabled] = [!usable, !usable || !kept, !kept];
  outputs.forEach(({ title, reading, beside }, r) => {
    const own = now.responses?.[r];
    title.textContent = titleAt(shown[r], setting);
    for (const key of Object.keys(reading.dataset)) delete reading.dataset[key];
    reading.replaceChildren();
    add(reading, "strong", {}, own ? stated(r, own.value) : "–");
    beside.textContent = own ? besideReading(r, own, before?.responses?.[r]) : "";
    if (!own) return;
    Object.assign(reading.dataset, { value: own.value, low: own.low, high: own.high });
    add(reading, "span", {}, ` ${statedInterval(r, own)}`);
  });
  flag.textContent = now.why;
  keptFlag.textContent = !before?.why ? "" : before.why === now.why ? "The same holds for the kept setting." : `Kept setting. ${before.why}`;
  drawing = requestAnimationFrame(() => {
    if (usable) drawAll(before?.responses ? [now, before] : [now]);
    for (const follow of followers) follow(usable ? inputsOf(setting) : null);
  });
  if (!usable) for (const svg of charts.flat().filter(Boolean)) svg.replaceChildren();
  return usable;
}

// In the address, each input goes by its name, and the kept setting's by a tilde and the name.
function changed() {
  const pairs = (setting, mark) => (setting ?? []).map((value, k) => [mark + inputs[k].name, written(value, k)]);
  if (!update()) return;
  address.write({ section: "what-if", query: String(new URLSearchParams([...pairs(onScreen(), ""), ...pairs(kept, "~")])) });
}

function fromAddress() {
  const query = new URLSearchParams(address.read().query), usual = start();
  const settingOf = (mark) => inputs.map(({ name, levels }, k) => {
    const text = query.get(mark + name);
    return text === null ? usual[k] : isNumber[k] ? text : levels.indexOf(text);
  });
  if (query.size || !fields[0].dataset.started) show(settingOf(""));
  if (query.size) {
    const other = inputsOf(settingOf("~")).map((value) => parse(String(value)));
    kept = query.has(`~${inputs[0].name}`) && other.every((value, k) => Number.isFinite(value) && (isNumber[k] || value >= 0)) ? other : null;
  }
  fields[0].dataset.started = true;
  update();
}
fromAddress();
addEventListener("hashchange", fromAddress);
// After Back or a reload, a browser may refill the fields, and tells no one.
addEventListener("pageshow", () => setTimeout(update));
