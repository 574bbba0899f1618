// What the map shows: a slice through the setting, cut into cells.
const OUTSIDE = "outside", FAILING = "failing";
const equalities = limited.filter(({ limit, responses }) => limit.min === limit.max && !responses.length);

// Each cell's value, and its ends from 0 to 1. A level has one cell, and so has each of a few whole numbers.
function cellsAlong(k, most) {
  if (!isNumber[k]) return inputs[k].levels.map((_, value) => ({ value, from: placeOn(k, value - 0.5), to: placeOn(k, value + 0.5) }));
  if (inputs[k].count && highs[k] - lows[k] < most) {
    const place = (value) => clamp(shareOf(k, value), 0, 1);
    return Array.from({ length: highs[k] - lows[k] + 1 }, (_, i) => lows[k] + i).map((value) => ({ value, from: place(value - 0.5), to: place(value + 0.5) }));
  }
  return Array.from({ length: most }, (_, i) => {
    const [from, place, to] = [-0.5, 0, 0.5].map((by) => (i + by) / (most - 1)); // best settings often lie on an edge
    return { value: inputs[k].count ? Math.round(valueAt(k, place)) : valueAt(k, place), from, to };
  });
}

// An equality is met on a line, which no cell's middle lies on. So a cell only tells how far it is from each.
function limitsCell(x) {
  const outlook = outlookAt(x), others = limited.filter((quantity) => !equalities.includes(quantity));
  let verdict = Math.max(HOLDS, ...others.map((quantity) => verdictOn(quantity, outlook)));
  const outside = outlook.extrapolating || limited.some((quantity) => isUnsupported(quantity, outlook, false));
  for (const quantity of chancy) if (verdict !== BROKEN && !outside) verdict = Math.max(verdict, estimatedVerdict(quantity, x));
  const shade = outside && verdict !== BROKEN ? OUTSIDE : VERDICTS[verdict];
  return { shade: outlook.failure.verdict === BROKEN ? FAILING : shade, misses: missesOf(outlook) };
}
const missesOf = (outlook) => equalities.map(({ value, limit }) => outlook.centre[value] - limit.min);
const isMet = (i, miss) => Math.abs(miss) <= 1e-12 * (Math.abs(equalities[i].limit.min) || 1);

// Of two neighbours on either side of an equality's line, the nearer meets it.
function shadeEqualities(rows, [across, up]) {
  const steps = [...(isSmooth(across) ? [[0, 1], [0, -1]] : []), ...(isSmooth(up) ? [[1, 0], [-1, 0]] : [])];
  rows.forEach((row, j) => row.forEach((cell, i) => {
    const beside = steps.map(([dj, di]) => rows[j + dj]?.[i + di]).filter(Boolean);
    const meets = (miss, e) => isMet(e, miss) || beside.some(({ misses }) => misses[e] * miss < 0 && Math.abs(miss) <= Math.abs(misses[e]));
    if (cell.shade !== FAILING && !cell.misses.every(meets)) cell.shade = VERDICTS[BROKEN];
  }));
}
const isSmooth = (k) => isNumber[k] && !inputs[k].count;

// The setting moved along one of the `axes` by up to `reach` of its range, if that puts it on an equality's line.
function onEquality(setting, axes, reach = 0.05) {
  for (const [e, k] of equalities.flatMap((_, e) => axes.filter(isSmooth).map((k) => [e, k]))) {
    const at = (value) => movedTo(setting, Object.fromEntries(axes.map((j) => [j, j === k ? value : setting[j]])));
    const miss = (value) => missesOf(outlookAt(inputsOf(at(value))))[e];
    let [low, high] = [-reach, reach].map((by) => valueAt(k, clamp(shareOf(k, setting[k]) + by, 0, 1)));
    if (isMet(e, miss(setting[k])) || !(miss(low) * miss(high) <= 0)) continue;
    for (let halving = 0; halving < 60; halving++) {
      const middle = (low + high) / 2;
      if (miss(low) * miss(middle) <= 0) high = middle; else low = middle;
    }
    const tidy = [3, 6, 9, 12, 15].map((digits) => Number(high.toPrecision(digits))).find((value) => isMet(e, miss(value)));
    if (tidy !== undefined) return at(tidy);
  }
  return setting;
}

function readingCell(setting, r) {
  const x = inputsOf(setting);
  if (failureAt(x).verdict === BROKEN) return { shade: FAILING };
  if (r >= shown.length) {
    const outlook = outlookAt(x), { value, span } = readingOf(charted[r], outlook);
    return outlook.extrapolating || isUnsupported(charted[r], outlook, false) ? { shade: OUTSIDE } : { value: span?.find(Number.isFinite) ?? value };
  }
  const { position, extrapolating } = locate(model.domain, x), station = setting[inputs.findIndex(({ name }) => name === shown[r].along?.name)];
  const reading = extrapolating ? null : asReading(arithmetic.responses[r](x, ...position)(station));
  return !reading || reading.beyond ? { shade: OUTSIDE } : { value: spanOf(r, reading.value).find(Number.isFinite) };
}

// Gives the cells with a value one of so many shades, and returns the values between those.
function shadeValues(rows, r, count) {
  const cells = rows.flat().filter(({ value }) => Number.isFinite(value)), values = cells.map(({ value }) => value);
  const [own, undone] = charted[r].link === "log" ? [Math.log, Math.exp] : [Number, Number];
  const least = own(Math.min(...values)), range = own(Math.max(...values)) - least;
  for (const cell of cells) cell.shade = `shade${Math.min(Math.floor(count * (own(cell.value) - least) / range) || 0, count - 1)}`;
  return cells.length ? Array.from({ length: range ? count + 1 : 2 }, (_, i) => undone(least + range * i / count)) : [];
}

// `layer` is a reading's place, or -1 for the limits.
function* slice(setting, axes, layer, size) {
  const [columns, lines] = axes.map((k) => cellsAlong(k, size)), rows = [];
  for (const line of lines) {
    rows.push([]);
    for (const column of columns) {
      const moved = movedTo(setting, { [axes[0]]: column.value, [axes[1]]: line.value });
      rows.at(-1).push(layer < 0 ? limitsCell(inputsOf(moved)) : readingCell(moved, layer));
      yield;
    }
  }
  if (layer < 0) shadeEqualities(rows, axes);
  return { columns, lines, rows };
}

// The inputs that vary, with those first that move the limited quantities most, or else the responses.
function byEffect(setting) {
  const varied = model.inputs.map((_, k) => k).filter((k) => !isNumber[k] || highs[k] > lows[k]);
  const watched = listed.flatMap(({ variable }, r) => (!limited.length || limitOn(variable) ? [r] : []));
  const effects = varied.map((k) => {
    const found = cellsAlong(k, 3).slice(0, 5).map(({ value }) => readingsAt(movedTo(setting, { [k]: value })).responses);
    return watched.map((r) => Math.max(...found.map((own) => own[r].value)) - Math.min(...found.map((own) => own[r].value)) || 0);
  });
  const totals = watched.map((_, i) => effects.reduce((total, own) => total + own[i], 0));
  const weights = new Map(varied.map((k, j) => [k, effects[j].reduce((total, effect, i) => total + (effect / totals[i] || 0), 0)]));
  return varied.sort((a, b) => isNumber[b] - isNumber[a] || weights.get(b) - weights.get(a));
}
