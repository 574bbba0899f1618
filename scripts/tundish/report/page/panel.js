// The what-if panel's controls. The fields and the kept setting are its only state: every reading is worked out afresh.
const KEY_STEPS = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1, PageUp: 10, PageDown: -10 };
const loadable = JSON.parse(byId("settings").textContent);
const middles = windowMiddles();
if (middles.runs.length) loadable.splice(loadable.findLastIndex(({ opens }) => opens) + 1, 0, middles);
let lately = []; // the entries of Load that were chosen, the last one first
let kept = null; // its inputs alone: it is always read at the stations on the screen

const tools = add(byId("panel"), "div", { id: "tools" });
const loader = add(add(tools, "label", {}, "Load "), "select", { id: "load", autocomplete: "off" });
add(loader, "option", { value: "" }, "a proposal or a run");
loadable.forEach(({ title, runs, labels }, g) => {
  const group = add(loader, "optgroup", { label: title });
  runs.forEach((run, r) => add(group, "option", { value: `${g} ${r}` }, labels?.[r] ? `${labels[r]} [${run}]` : run));
});
const button = (id, text, act) => add(tools, "button", { id, type: "button" }, text).addEventListener("click", act);
button("keep", "Keep to compare", () => jump("keep", () => { kept = inputsOf(onScreen()); }));
button("swap", "Swap with kept", () => jump("", () => { const now = inputsOf(onScreen()); show(kept); kept = now; }));
button("forget", "Forget kept", () => jump("forget", () => { kept = null; byId("keep").focus(); }));
button("reset", "Reset", () => jump("load", showOpening));
button("undo", "Undo", () => undo());

const sayReadings = readingsIn(byId("panel"));
add(byId("panel"), "div", { id: "pictures" });
const followers = []; // are told each new setting with its stations, or null
const viewsInAddress = []; // each has its part of the address `written`, and can `show` one
const views = add(byId("panel"), "div", { id: "views" }), sweepView = add(views, "div");
const key = add(sweepView, "div", { id: "chart-key", class: "legend" });
const windowNote = windows.length && add(sweepView, "div", { id: "window-note" });
if (windowNote) {
  add(windowNote, "span");
  add(windowNote, "button", { id: "to-window", type: "button" }, "Go to its middle")
    .addEventListener("click", () => jump("load", () => show(middleFor(onScreen()))));
}
const middleFor = (setting) => middles.x.find((x) => windowAt(x) === windowAt(setting));
const controls = add(sweepView, "div", { id: "controls" });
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
  for (const event of ["input", "change"]) fields[k].addEventListener(event, () => { edited(); record(); });
  const viewBox = isStation ? (narrow.matches ? "0 0 300 180" : "0 0 520 200") : "0 0 200 96";
  return charted.map((each) => hasChart(k, each) && add(card, "svg", { viewBox, role: "img" }));
});

const onScreen = () => fields.map((field) => parse(field.value));
const isWhole = (setting) => setting.every(Number.isFinite);
const show = (setting) => setting.forEach((value, k) => { fields[k].value = value; });

function move(k, value) {
  fields[k].value = value;
  if (tied.has(k) && isWhole(onScreen())) show(following(onScreen(), [k]));
  edited();
}

function press(event, k) {
  const steps = KEY_STEPS[event.key], value = onScreen()[k], inText = event.target === fields[k];
  if (!steps || !Number.isFinite(value) || lows[k] === highs[k] || (inText && /Left|Right/.test(event.key))) return;
  event.preventDefault();
  move(k, stepped(value, k, steps));
}

function entryOf(value) {
  const [g, r] = value.split(" ");
  return loadable[g]?.x[r] && { x: loadable[g].x[r], actual: loadable[g].actual[r] };
}
function prefer(value) {
  if (value) lately = [...new Set([value, ...lately])].slice(0, 50);
}
function load(value) {
  prefer(value);
  show(entryOf(value).x);
}
loader.addEventListener("change", () => (loader.value ? jump("load", () => load(loader.value)) : update()));

// Load names the entry that has the setting, however it was reached. Of repeated runs, that is the one chosen last.
const entries = loadable.flatMap(({ x }, g) => x.map((_, r) => `${g} ${r}`));
const entryAt = (setting) => [...lately, ...entries].find((value) => entryOf(value)?.x.every((own, k) => own === setting[k])) ?? "";

// The best or the calibrated setting, if the study has one.
function showOpening() {
  const g = loadable.findIndex(({ opens }) => opens);
  show(start());
  if (g >= 0) load(`${g} 0`);
}

function noteOn(k, setting, isUsable) {
  const range = (ends) => ends.map((end) => short(end)).join(" to "), other = kept?.[k] ?? setting[k], limit = limitOn(inputs[k]);
  const parts = [
    isNumber[k] && `runs cover ${range([lows[k], highs[k]])}`,
    limit && `limit ${limitText(limit)}`,
    sideText(setting, k),
    other !== setting[k] && `kept ${written(other, k)}`,
  ];
  return [parts.filter(Boolean).join("; "), isUsable && measurementNote(setting, k)].filter(Boolean).join(". ");
}

let drawing = 0, sampledBefore = new Map(); // by setting, so that a change of station or of the other setting costs nothing
function update() {
  const setting = onScreen(), stations = setting.slice(model.inputs.length);
  cancelAnimationFrame(drawing);
  loader.value = entryAt(setting);
  const now = assessed(setting), before = kept && isWhole(stations) ? assessed([...kept, ...stations]) : null;
  const usable = Boolean(now.responses), cases = [now, before].filter((own) => own?.responses);
  setting.forEach((value, k) => {
    fields[k].setAttribute("aria-invalid", typeof value === "string" || now.faulty.includes(k));
    notes[k].textContent = noteOn(k, setting, usable);
    if (sliders[k] && typeof value === "number") sliders[k].value = shareOf(k, value);
    sliders[k]?.setAttribute("aria-valuetext", fields[k].value);
  });
  [byId("keep").disabled, byId("swap").disabled, byId("forget").disabled] = [!usable, !usable || !kept, !kept];
  byId("undo").disabled = !earlier.length;
  const say = () => sayReadings(setting, now, before, entryOf(loader.value)?.actual), nameOf = (own) => String(inputsOf(own.setting));
  for (const own of cases) own.sampled = sampledBefore.get(nameOf(own));
  say();
  if (chancy.length) inBackground("scatter", (function* sample() {
    for (const own of cases) own.sampled ??= yield* sampledVerdicts(inputsOf(own.setting));
    sampledBefore = new Map(cases.map((own) => [nameOf(own), own.sampled]));
    say();
  })());
  if (windowNote) {
    windowNote.firstChild.textContent = usable ? whyOutside(setting) || "This setting is inside the operating window." : "";
    byId("to-window").disabled = !middleFor(setting);
  }
  fillKey(key, chartKey(Boolean(before?.responses)));
  drawing = requestAnimationFrame(() => {
    if (usable) drawAll(charts, cases);
    for (const follow of followers) follow(usable ? setting : null);
  });
  if (!usable) for (const svg of charts.flat().filter(Boolean)) svg.replaceChildren();
}
