// The operating windows: which one concerns a setting, and where it holds. It promises nothing unless every input is in it.
const PIECES = 32; // of a side along which other inputs move too

// `sides` are by input: the ends of its range, or its level twice. A block has none.
const windows = JSON.parse(byId("window-data").textContent).map(({ ranges, held, following: names, case: of, chance }) => {
  const placesOf = (chosen) => model.inputs.flatMap(({ name }, k) => (chosen.includes(name) ? [k] : []));
  const given = new Map([...Object.entries(ranges), ...Object.entries(held).map(([name, value]) => [name, [value, value]])]);
  const sides = model.inputs.map(({ name, levels }, k) => given.get(name)?.map((end) => (isNumber[k] ? end : levels.indexOf(end))));
  return { sides, following: placesOf(names), of: placesOf(of), chance };
});
const windowKey = windows.length && ["window", `operating window (in it, the chance that all limits hold is at least ${percentOf(windows[0].chance)})`];

function isOnSide({ sides }, k, value) {
  const [low, high] = sides[k] ?? [value, value];
  return (!inputs[k].count || Number.isInteger(value)) && value >= low - 1e-11 * Math.abs(low) && value <= high + 1e-11 * Math.abs(high);
}
const windowAt = (setting) => windows.find((own) => windows.length === 1 || own.of.every((k) => isOnSide(own, k, setting[k])));
const straysFrom = (own, setting) => model.inputs.flatMap((_, k) => (own.following.includes(k) || isOnSide(own, k, setting[k]) ? [] : [k]));

// An input that follows the others has no range of its own. It has to make up their sum, or to meet their equality.
function isFollowed(setting) {
  const x = inputsOf(setting), [, , , ...ties] = arithmetic.faults(x)();
  return ties.every((fault) => fault <= 1e-9) && missesOf({ centre: workedOut(x, []) }).every((miss, e) => isMet(e, miss));
}
const isInWindow = (own, setting) => !straysFrom(own, setting).length && isFollowed(setting);

// The stretches of an axis that may lie in the window: their ends as values, and as places from 0 to 1.
function stretchesOf(own, k) {
  const [low, high] = own.sides[k] ?? (isNumber[k] ? [lows[k], highs[k]] : [0, inputs[k].levels.length - 1]);
  if (!isNumber[k]) return [{ ends: [low, high], from: placeOn(k, low - 0.5), to: placeOn(k, high + 0.5) }];
  const count = tied.has(k) || equalities.length ? PIECES : 1, even = Array.from({ length: count }, (_, i) => low + (high - low) * i / count);
  const values = [...new Set([...even, high].map((value) => (inputs[k].count ? Math.round(value) : value)))];
  const pairs = low < high ? values.slice(1).map((value, i) => [values[i], value]) : [[low, high]];
  return pairs.map((ends) => ({ ends, from: shareOf(k, ends[0]), to: shareOf(k, ends[1]) }));
}

// The window in the slice through a setting: its cells and its outline, each from one [across, up] to another. A chart has one axis.
function windowIn(setting, axes) {
  const own = windowAt(setting), tried = new Map();
  if (!own || axes[0] >= model.inputs.length) return { cells: [], edges: [] };
  const [columns, lines = [{ ends: [0], from: 0, to: 1 }]] = axes.map((k) => stretchesOf(own, k));
  function holdsAt(...values) {
    const name = String(values);
    if (!tried.has(name)) tried.set(name, isInWindow(own, movedTo(setting, Object.fromEntries(axes.map((k, i) => [k, values[i]])))));
    return tried.get(name);
  }
  const inside = lines.map((line) => columns.map((column) => column.ends.every((a) => line.ends.every((b) => holdsAt(a, b)))));
  const cells = [], edges = [];
  lines.forEach(({ from: low, to: high }, j) => columns.forEach(({ from, to }, i) => {
    if (!inside[j][i]) return;
    cells.push([from, low, to, high]);
    if (!inside[j][i - 1]) edges.push([from, low, from, high]);
    if (!inside[j][i + 1]) edges.push([to, low, to, high]);
    if (!inside[j - 1]?.[i]) edges.push([from, low, to, low]);
    if (!inside[j + 1]?.[i]) edges.push([from, high, to, high]);
  }));
  return { cells, edges };
}

// Round values near the middle of each range.
function middleOf(own) {
  const leading = model.inputs.map((_, k) => k).filter((k) => !own.following.includes(k));
  const middle = start().map((usual, k) => {
    const [low, high] = own.sides[k] ?? [usual, usual], half = isLog[k] ? Math.sqrt(low * high) : (low + high) / 2;
    if (low === high) return low;
    return inputs[k].count ? Math.round(half) : roundest(half, (value) => Math.abs(value - half) < Math.min(half - low, high - half) / 10);
  });
  const met = (setting, k) => onEquality(setting, [k, ...inputsOf(setting).keys()], 1);
  return inputsOf(own.following.reduce(met, following(middle, leading)));
}

// A group for Load. A window whose middle cannot be found is left out of it.
function windowMiddles() {
  const found = windows.map((own) => [own, middleOf(own)]).filter(([own, x]) => isInWindow(own, x));
  const caseOf = (own, x) => (own.of.length ? ` for ${inWords(own.of.map((k) => withValue(k, x[k])))}` : "");
  const runs = found.map(([own, x]) => `Middle of the operating window${caseOf(own, x)}`);
  return { title: "Operating window", runs, x: found.map(([, x]) => x), actual: [] };
}

function sideText(setting, k) {
  const own = windowAt(setting), side = own?.sides[k];
  if (!side) return "";
  const ends = [...new Set(side)].map((end) => (isNumber[k] ? short(end, 12) : written(end, k)));
  return `window ${ends.length > 1 ? "" : "only at "}${ends.join(" to ")}${own.following.includes(k) ? ", as it follows the others" : ""}`;
}

// Why a setting is in no window, or else "". The inputs `free` may be anywhere.
function whyOutside(setting, free = []) {
  const own = windowAt(setting), names = (chosen) => inWords(chosen.map((k) => labelOf(inputs[k])));
  if (!own) return `There is no operating window for this ${names(windows[0].of)}.`;
  const strays = straysFrom(own, setting).filter((k) => !free.includes(k));
  if (strays.length) return `This setting is outside the operating window in ${names(strays)}.`;
  if (isFollowed(setting)) return "";
  return `This setting is outside the operating window${own.following.length ? `, where ${names(own.following)} must follow the others` : ""}.`;
}
