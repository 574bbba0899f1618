// What the panel says of a setting: each reading, its limit and its verdict, and whether all limits hold.
const quantityOf = ({ name }) => aims.quantities.find(({ variable }) => variable.name === name);
const limitOn = (variable) => (quantityOf(variable)?.limit ? quantityOf(variable) : null);
const isAmong = (variables, { name }) => variables.some((variable) => variable.name === name);
// Expressions follow the responses, and limited inputs come last since they have no charts.
const derived = aims.quantities.filter(({ variable }) => !isAmong([...inputs, ...shown.map((each) => each.variable)], variable));
const charted = [...shown, ...derived], listed = [...charted, ...limited.filter(({ variable }) => isAmong(inputs, variable))];
const VERDICTS = ["holds", "uncertain", "broken"], SIGNS = ["✓", "?", "✗"];

function sidesOf(limit) {
  if (!limit) return [];
  return (limit.min === limit.max ? [["exactly", limit.min]] : [["min", limit.min], ["max", limit.max]]).filter(([, value]) => value !== null);
}

function limitText({ variable, limit }) {
  const words = { min: "at least", max: "at most", exactly: "exactly" }, sides = sidesOf(limit);
  const range = sides.length > 1 ? `${asTyped(limit.min)} to ${asTyped(limit.max)}` : `${words[sides[0][0]]} ${asTyped(sides[0][1])}`;
  return `${range} ${variable.unit}`.trim() + (limit.probability ? `, ${percentOf(limit.probability)} of the time` : "");
}

// The readings of all that is `listed`.
function readingsAt(setting) {
  const found = predict(model, setting), outlook = aims.quantities.length ? outlookAt(inputsOf(setting), found.responses) : null;
  return { found, outlook, responses: [...found.responses, ...listed.slice(shown.length).map((quantity) => readingOf(quantity, outlook))] };
}

// A setting with its readings, if it has any; the inputs at fault; and what is wrong with it.
function assessed(setting) {
  const unread = setting.findIndex((value) => typeof value === "string");
  if (unread >= 0) return { faulty: [], why: `${titleOf(inputs[unread])} ${setting[unread]}` };
  const { found, outlook, responses } = readingsAt(setting);
  if (!found.responses.every(({ low, high }) => Number.isFinite(high - low))) return { faulty: [], why: "This setting is too far from the data." };
  const [faulty, why] = found.extrapolating ? whyFlagged(found.faults, setting) : [[], ""];
  return { setting, responses, outlook, faulty, failure: failureSaid(inputsOf(setting)), why: why && `Extrapolating: ${why}` };
}

// The least and the most that a value can be. Past its horizon, a crossing is only a bound.
function spanOf(r, value) {
  const [near, far] = listed[r].variable.horizon;
  return value > far ? [far, Infinity] : value < near ? [-Infinity, near] : [value, value];
}

function spanText([least, most]) {
  if (least === most) return short(least);
  if (most === Infinity) return least === -Infinity ? "unknown" : `>${short(least)}`;
  return least === -Infinity ? `<${short(most)}` : `${short(least)} to ${short(most)}`;
}

// A run's result may come as it was typed: a word, or a bound.
function stated(r, value) {
  if (typeof value === "string") return value;
  if (Number.isNaN(value)) return "no value";
  return listed[r].link === "probit" ? value.toFixed(3) : spanText(spanOf(r, value));
}
const statedValue = (r, { value, span }) => (span ? spanText(span) : stated(r, value));

function statedInterval(r, { low, high, span, exact }) {
  const [from, to] = [stated(r, low), stated(r, high)], isOneBound = from === to && /^[<>]/.test(from);
  return span || exact || isOneBound || Number.isNaN(low) ? "" : ` (${from} to ${to})`;
}

function statedChange(r, from, to) {
  const [a, b] = [from, to].map(({ value, span }) => span ?? spanOf(r, value)), least = b[0] - a[1], most = b[1] - a[0];
  const signed = (change) => `${change < 0 ? "−" : "+"}${short(Math.abs(change), 3)}`;
  if (least === most) return listed[r].link === "log" ? `×${short(to.value / from.value, 3)}` : signed(least);
  return least > -Infinity ? `>${signed(least)}` : most < Infinity ? `<${signed(most)}` : "unknown";
}

function titleAt({ variable, along, formula }, setting) {
  if (!along) return titleOf(variable) + (formula && !variable.label ? ` = ${cut(formula.replaceAll("`", ""), 50)}` : "");
  const at = setting[inputs.findIndex(({ name }) => name === along.name)];
  return `${titleOf(variable)}, at ${Number.isFinite(at) ? `${labelOf(along)} = ${at} ${along.unit}`.trim() : `this ${labelOf(along)}`}`;
}

// A limit's verdict, and why if the reading does not show it. One under scatter has none until it has been `sampled`.
// Its `own` verdict leaves aside whether a run at the setting fails.
function judged(quantity, { outlook, responses, sampled, failure }) {
  const remarks = quantity.weak.length ? [`the model of ${inWords(quantity.weak)} is poor`] : [];
  const mayFail = quantity.responses.length > 0 && failure.verdict !== HOLDS;
  if (mayFail) remarks.push("a run may give no result");
  else if (isUnsupported(quantity, outlook, outlook.extrapolating)) remarks.push("no data here");
  const [least, most] = quantity.span.map((step) => outlook.centre[step]);
  if (sidesOf(quantity.limit).some(([, value]) => least < value && value < most)) remarks.push("a bound cannot show that it is met");
  for (const { response: r } of aims.crossings.filter(({ response }) => quantity.responses.includes(response))) {
    const [own, checked] = [responses[r], outlook.bands[r]].map(({ value }) => stated(r, value));
    if (own !== checked) remarks.push(`by its curve, ${labelOf(shown[r].variable)} is ${checked}`);
  }
  const { verdict: own, breaks, perhaps, draws } = quantity.limit.probability ? sampled?.get(quantity) ?? {} : { verdict: verdictIfSolved(quantity, outlook) };
  if (draws) remarks.push(`scatter breaks it ${breaks ? `about ${percentOf(breaks, 2)}` : `under ${percentOf(3 / draws, 1)}`} of the time`);
  if (draws && own === UNCERTAIN) remarks.push(`the runs cannot rule out ${percentOf(perhaps, 2)}`);
  return { verdict: own === HOLDS && mayFail ? UNCERTAIN : own, own, remarks };
}

function sayVerdict(parent, { verdict, remarks }) {
  add(parent, "b", { class: VERDICTS[verdict] ?? "" }, verdict === undefined ? "checking…" : `${SIGNS[verdict]} ${VERDICTS[verdict]}`);
  if (remarks.length) parent.append(` (${remarks.join("; ")})`);
}

// What a run gave for all that is `listed`, and the limits that it broke, if its results are plain enough to tell.
function resultsOfRun(actual, x) {
  const numbers = actual.map((value) => (typeof value === "number" ? value : NaN)), done = workedOut(x, numbers);
  const isKnown = ({ responses }) => responses.every((r) => !Number.isNaN(numbers[r]));
  const values = listed.map((each, r) => {
    if (r < shown.length) return actual[r];
    return each.responses.length && isKnown(each) ? spanText(each.span.map((step) => done[step])) : null;
  });
  const tells = !chancy.length && limited.every(isKnown) && limited.some(({ responses }) => responses.length);
  return { values, broken: tells ? limited.filter(({ limit }) => limit.sides.some((side) => done[side] > 0)) : null };
}

const limitsOn = (quantities) => `the limit${quantities.length > 1 ? "s" : ""} on ${inWords(quantities.map(({ variable }) => labelOf(variable)))}`;

function sayOverall(line, subject, state, broken) {
  const verdicts = state?.responses ? limited.map((quantity) => judged(quantity, state).own) : [], failure = state?.failure ?? NO_FAILURE;
  const worst = Math.max(failure.verdict, ...verdicts.map((own) => own ?? HOLDS)), isSilent = !verdicts.length && !failure.words;
  const those = (verdict) => limitsOn(limited.filter((_, i) => verdicts[i] === verdict));
  const faults = [[BROKEN, "breaks"], [UNCERTAIN, "may break"]].filter(([verdict]) => verdicts.includes(verdict));
  const all = ["the limit", "both limits"][limited.length - 1] ?? `all ${limited.length} limits`, isKnown = !verdicts.includes(undefined);
  const said = [failure.words, ...faults.map(([verdict, verb]) => `${verb} ${those(verdict)}`)].filter(Boolean).join(", and ") || `meets ${all}`;
  line.className = isKnown && !isSilent ? VERDICTS[worst] : "";
  line.textContent = isSilent ? "" : isKnown ? `${SIGNS[worst]} ${subject} ${said}.` : `${subject} is being checked under scatter…`;
  // A run outranks the model, so it is quoted wherever it says more.
  if (broken && (broken.length || worst !== HOLDS) && (worst !== BROKEN || !broken.length)) {
    line.append(` A run here ${broken.length ? `broke ${limitsOn(broken)}` : `met ${all}`}.`);
  }
}

// It returns what fills them in, from the setting on the screen, the kept one, and what a run there gave.
function readingsIn(panel) {
  const readings = add(panel, "div", { id: "readings" });
  // The values may have to scroll. The flags stand outside them, so that they are always in sight.
  // A long flag scrolls too, or it would leave the values no room.
  const values = add(readings, "div", { id: "values" }), flags = add(readings, "div", { id: "flags", role: "status" });
  const [overall, flag, keptOverall, keptFlag] = ["overall", "flag", "kept-overall", "kept-flag"].map((id) => add(flags, "div", { id }));
  // A phone has room to keep only a line of each reading in sight.
  const brief = add(flags, "div", { id: "brief", "aria-hidden": true });
  function sayBriefly(r, now, other) {
    const own = now.responses?.[r], quantity = limitOn(listed[r].variable), verdict = own && quantity ? judged(quantity, now).verdict : undefined;
    add(brief, "span", {}, titleOf(listed[r].variable));
    add(add(brief, "span"), "b", {}, own ? statedValue(r, own) : "–").after(own ? statedInterval(r, own) : "");
    add(brief, "b", { class: VERDICTS[verdict] ?? "" }, SIGNS[verdict] ?? "");
    add(brief, "span", {}, own && other ? statedChange(r, other, own) : "");
  }
  const boxes = listed.map(({ variable }) => {
    const box = add(values, "div"), title = add(box, "small"), reading = add(box, "output");
    return { title, reading, limit: limitOn(variable) && add(box, "small", { class: "limit" }), beside: add(box, "small", { class: "beside" }) };
  });
  return (setting, now, before, actual) => {
    const run = actual && now.responses && resultsOfRun(actual, inputsOf(setting));
    brief.replaceChildren();
    boxes.forEach(({ title, reading, limit, beside }, r) => {
      const own = now.responses?.[r], other = before?.responses?.[r], quantity = limitOn(listed[r].variable);
      sayBriefly(r, now, other);
      title.textContent = titleAt(listed[r], setting);
      for (const key of Object.keys(reading.dataset)) delete reading.dataset[key];
      for (const part of [reading, beside]) part.replaceChildren();
      add(reading, "strong", {}, own ? statedValue(r, own) : "–");
      limit?.replaceChildren(`Limit: ${limitText(quantity)} `);
      if (!own) return;
      Object.assign(reading.dataset, { value: own.value, low: own.low, high: own.high });
      add(reading, "span", {}, statedInterval(r, own));
      if (limit) sayVerdict(limit, judged(quantity, now));
      if (run?.values[r] != null) add(beside, "div", {}, `a run here gave ${stated(r, run.values[r])}`);
      if (!other) return;
      const line = add(beside, "div", {}, `kept ${statedValue(r, other)}${statedInterval(r, other)}${limit ? " " : ""}`);
      if (limit) sayVerdict(line, { ...judged(quantity, before), remarks: [] });
      line.append(`, change ${statedChange(r, other, own)}`);
    });
    sayOverall(overall, "This setting", now, run?.broken);
    sayOverall(keptOverall, "The kept setting", before);
    flag.textContent = now.why;
    keptFlag.textContent = !before?.why ? "" : before.why === now.why ? "The same goes for the kept setting." : `Kept setting. ${before.why}`;
  };
}
