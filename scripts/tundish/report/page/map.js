// The map over two inputs, through the setting on the screen.
function mapIn(parent, ranked) {
  const WIDTH = 360, HEIGHT = 310, RIGHT = WIDTH - 8, TOP = 8, BOTTOM = HEIGHT - 36, TITLE = 20, SHADES = 7;
  const SIZES = chancy.length ? [12, 36] : [14, 70]; // cells a side: a first sight, and then the map
  const AXIS_KEYS = ["map.across", "map.up"];
  const figure = add(parent, "figure", { id: "map" }), choices = add(figure, "div", { class: "choices" });
  function chooser(id, text, options, value) {
    const select = add(add(choices, "label", {}, `${text} `), "select", { id, autocomplete: "off" });
    for (const [own, name] of options) add(select, "option", { value: own }, name);
    return Object.assign(select, { value });
  }
  const layers = [...(limited.length ? [[-1, "where all limits hold"]] : []), ...charted.map(({ variable }, r) => [r, labelOf(variable)])];
  const layerChoice = chooser("map-layer", "Map of", layers, layers[0][0]);
  const options = [...ranked].sort((a, b) => a - b).map((k) => [k, labelOf(inputs[k])]);
  const axisChoices = [chooser("map-across", "Across", options, ranked[0]), chooser("map-up", "Up", options, ranked[1])];
  const svg = add(figure, "svg", { id: "map-area", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, tabindex: 0, role: "application", "aria-describedby": "map-caption" });
  const [cells, marks] = [add(svg, "g", { class: "cells" }), add(svg, "g")];
  const legend = add(figure, "div", { class: "legend" }), caption = add(figure, "figcaption", { id: "map-caption" });
  const across = (place) => left + (RIGHT - left) * clamp(place, 0, 1), up = (place) => BOTTOM - (BOTTOM - TOP) * clamp(place, 0, 1);
  const box = (from, to, low, high) => `M${across(from)},${up(low)}H${across(to)}V${up(high)}H${across(from)}z`;
  let axes = ranked.slice(0, 2), setting = null, drawnFor = "", shadeKey = [], left = 0, inWindow = null;

  // The margin holds the title of Up, and then its labels.
  function useAxes(chosen) {
    axes = chosen;
    axisChoices.forEach((select, i) => { select.value = axes[i]; });
    const texts = isNumber[axes[1]] ? numbersAlong(axes[1]).map(([, text]) => text) : inputs[axes[1]].levels;
    left = TITLE + clamp(Math.ceil(Math.max(...texts.map(widthOf))), 30, 110) + 4;
    cells.replaceChildren();
    drawnFor = "";
  }
  useAxes(axes);

  // Patterns tell the shades apart without colour.
  for (const [name, d] of [["uncertain", dot(3.5, 3.5)], ["broken", "M-1,8l9,-9M-1,1l2,-2M6,8l2,-2"], [OUTSIDE, "M0,3.5h7M3.5,0v7"], [FAILING, "M0,0l7,7M0,7l7,-7"]]) {
    const pattern = add(svg, "pattern", { id: `${name}-pattern`, width: 7, height: 7, patternUnits: "userSpaceOnUse" });
    add(pattern, "path", { d: "M0,0h7v7h-7z" });
    add(pattern, "path", { d });
  }

  function paint({ columns, lines, rows }, layer) {
    const steps = layer < 0 ? [] : shadeValues(rows, layer, SHADES), paths = new Map(), digits = digitsFor(steps[0], steps.at(-1));
    rows.forEach((row, j) => {
      let first = 0;
      row.forEach(({ shade }, i) => {
        if (i + 1 < row.length && shade === row[i + 1].shade) return;
        if (shade) paths.set(shade, (paths.get(shade) ?? "") + box(columns[first].from, columns[i].to, lines[j].from, lines[j].to));
        first = i + 1;
      });
    });
    cells.replaceChildren();
    for (const [shade, d] of paths) add(cells, "path", { d, class: shade });
    const unit = layer < 0 ? "" : charted[layer].variable.unit;
    shadeKey = layer < 0 ? [["holds", "all limits hold"], ["uncertain", "uncertain"], ["broken", "a limit is broken"]]
      : steps.slice(1).map((step, i) => [`shade${i}`, `${short(steps[i], digits)} to ${short(step, digits)} ${unit}`.trim()]);
    if (paths.has(FAILING)) shadeKey.push([FAILING, "runs fail"]);
    if (paths.has(OUTSIDE)) shadeKey.push([OUTSIDE, "outside the data"]);
    drawMarks();
  }

  function drawMarks() {
    const [a, b] = axes, hasWindow = inWindow.cells.length;
    const mark = (x, name) => add(marks, "circle", { cx: across(placeOn(a, x[a])), cy: up(placeOn(b, x[b])), r: 5, class: name });
    marks.replaceChildren();
    add(marks, "rect", { x: left, y: TOP, width: RIGHT - left, height: BOTTOM - TOP });
    if (hasWindow) addOutline(marks, inWindow, across, up);
    labelBelow(marks, a, setting[a], across, BOTTOM + 14);
    const room = left - TITLE - 4, hasLines = (BOTTOM - TOP) / inputs[b].levels.length >= 14;
    for (const [place, text] of isNumber[b] ? numbersAlong(b) : levelsAlong(b, setting[b], hasLines ? room : 0, room)) {
      addText(marks, left - 4, clamp(up(place) + 4, TOP + 8, BOTTOM), "end", text, { class: "label" });
    }
    const [alongA, alongB] = axes.map((k) => (isLog[k] ? logTicks(lows[k], highs[k]).map((value) => shareOf(k, value)) : []));
    add(marks, "path", { d: [...alongA.map((at) => `M${across(at)},${BOTTOM}v3`), ...alongB.map((at) => `M${left},${up(at)}h-3`)].join(""), class: "ticks" });
    const [titleA, titleB] = axes.map((k) => fitted(titleOf(inputs[k]), isLog[k] ? 205 : 260) + (isLog[k] ? ", log scale" : ""));
    addText(marks, Math.min(across(0.5), WIDTH - widthOf(titleA) / 2), HEIGHT - 5, "middle", titleA);
    addText(marks, -up(0.5), 11, "middle", titleB, { transform: "rotate(-90)" });
    // The shades say nothing of a kept setting that lies in another slice.
    const showsKept = kept?.every((value, k) => axes.includes(k) || value === setting[k]);
    if (showsKept) mark(kept, "here kept");
    mark(setting, "here");
    fillKey(legend, [...shadeKey, ["here", "this setting"], showsKept && ["here kept", "kept setting"], hasWindow && windowKey]);
  }

  function describe(layer, others) {
    const moving = axes.some((k) => tied.has(k)) ? others.filter((k) => tied.has(k)) : [], held = others.filter((k) => !moving.includes(k));
    const names = (chosen) => inWords(chosen.map((k) => labelOf(inputs[k])));
    const subject = layer < 0 ? "Where all limits hold" : `Predicted ${titleOf(charted[layer].variable)}`;
    caption.textContent = [
      `${subject}${held.length ? `, with ${inWords(held.map((k) => withValue(k, setting[k])), Infinity)}` : ""}.`,
      moving.length && `${names(moving)} ${moving.length > 1 ? "follow" : "follows"} the two inputs, as in the data.`,
      windows.length && !inWindow.cells.length && `No window is drawn. ${whyOutside(setting, axes) || "This slice misses it."}`,
      layer < 0 && chancy.length && "The map only estimates what scatter does. Near an edge, go by the verdict beside the reading.",
    ].filter(Boolean).join(" ");
    add(caption, "span", { class: "hint" }, " Click the map to move there, or use the arrow keys on it.");
    svg.setAttribute("aria-label", `Map, at ${inWords(axes.map((k) => withValue(k, setting[k])))}`);
  }

  function redraw() {
    figure.classList.toggle("idle", !setting);
    if (!setting) return;
    const layer = Number(layerChoice.value), along = charted[layer]?.along?.name, asked = [setting, axes, layer];
    const others = inputs.flatMap(({ name }, k) => (!axes.includes(k) && (k < model.inputs.length || name === along) ? [k] : []));
    const wanted = String([layer, axes, others.map((k) => setting[k]), windows.indexOf(windowAt(setting))]);
    if (wanted !== drawnFor) inWindow = windowIn(setting, axes);
    describe(layer, others);
    drawMarks();
    if (wanted === drawnFor) return;
    drawnFor = wanted;
    figure.setAttribute("aria-busy", true);
    inBackground("map", (function* refine() {
      for (const size of SIZES) {
        const found = yield* slice(...asked, size);
        if (setting) paint(found, layer); else drawnFor = "";
      }
      figure.setAttribute("aria-busy", false);
    })());
  }

  const settingAt = (values) => movedTo(onScreen(), { [axes[0]]: values[0], [axes[1]]: values[1] });
  svg.addEventListener("click", ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    const places = [(x - left) / (RIGHT - left), (BOTTOM - y) / (BOTTOM - TOP)];
    if (!setting || places.some((place) => Math.abs(place - 0.5) > 0.52)) return;
    const values = axes.map((k, i) => {
      const count = inputs[k].levels.length;
      return count ? clamp(Math.floor(places[i] * count), 0, count - 1) : rounded(valueAt(k, places[i]), k);
    });
    jump("map", () => show(onEquality(settingAt(values), axes)));
  });
  svg.addEventListener("keydown", (event) => {
    const steps = KEY_STEPS[event.key], moving = axes[/Left|Right/.test(event.key) ? 0 : 1], now = onScreen();
    if (!steps || !isWhole(now)) return;
    event.preventDefault();
    now[moving] = isNumber[moving] ? stepped(now[moving], moving, steps) : clamp(now[moving] + steps, 0, inputs[moving].levels.length - 1);
    const step = () => show(settingAt(axes.map((k) => now[k])));
    if (!event.repeat) return jump("map", step);
    step();
    update();
  });
  choices.addEventListener("change", () => {
    const chosen = axisChoices.map(({ value }) => Number(value));
    useAxes(chosen[0] === chosen[1] ? [axes[1], axes[0]] : chosen);
    redraw();
    record();
  });
  // The address names only what differs from the map that opens.
  viewsInAddress.push({
    written: () => [
      ...(layerChoice.selectedIndex ? [["map.of", charted[layerChoice.value].variable.name]] : []),
      ...(axes.some((k, i) => k !== ranked[i]) ? AXIS_KEYS.map((name, i) => [name, inputs[axes[i]].name]) : []),
    ],
    show(query) {
      const layer = charted.findIndex(({ variable }) => variable.name === query.get("map.of"));
      const named = AXIS_KEYS.map((name) => ranked.find((k) => inputs[k].name === query.get(name)));
      layerChoice.value = layer < 0 ? layers[0][0] : layer;
      useAxes(named.includes(undefined) || named[0] === named[1] ? ranked.slice(0, 2) : named);
    },
  });
  // Beside a long list of inputs it stays in sight: under the readings, or else with its foot on the screen's.
  const sizes = new ResizeObserver(() => { figure.style.top = `min(${byId("readings").offsetHeight}px, 100vh - ${figure.offsetHeight}px)`; });
  for (const each of [figure, byId("readings")]) sizes.observe(each);
  followers.push((now) => { setting = now; redraw(); });
}

{
  const ranked = byEffect(start());
  if (ranked.length > 1 && charted.length + limited.length) mapIn(views, ranked);
}
