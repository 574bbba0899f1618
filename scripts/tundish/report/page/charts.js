// The panel's drawing. Names from the study are only ever set as text.
function add(parent, tag, attributes = {}, text = "") {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const child = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

const addText = (svg, x, y, anchor, text, more = {}) => add(svg, "text", { x, y, "text-anchor": anchor, ...more }, text);
const cut = (text, most) => (text.length > most ? `${text.slice(0, Math.max(most - 1, 1))}…` : text);
const cross = (x, y) => `M${x - 3},${y - 3}l6,6m0,-6l-6,6`;
const dot = (x, y) => `M${x},${y}h0`;

// Each entry is a class of the drawing and its meaning.
function fillKey(key, entries) {
  const line = "M0,6h22", box = "M1,1h20v10h-20z", ring = "M7.5,6a3.5,3.5 0 1 0 7,0a3.5,3.5 0 1 0 -7,0";
  const shapes = { curve: line, "curve kept": line, limit: line, here: ring, "here kept": ring, measured: dot(11, 6), "left-out": cross(11, 6) };
  key.replaceChildren();
  for (const [name, meaning] of entries.filter(Boolean)) {
    const entry = add(key, "span");
    add(add(entry, "svg", { viewBox: "0 0 22 12", "aria-hidden": true }), "path", { d: shapes[name] ?? box, class: name });
    entry.append(meaning);
  }
}

// Where a value lies along an input's axis, from 0 to 1. Each level has a stretch of its own.
const placeOn = (k, value) => (isNumber[k] ? shareOf(k, value) : (value + 0.5) / inputs[k].levels.length);

// The round values of a log axis, whose uneven spacing shows what it is.
function logTicks(least, most) {
  const first = Math.floor(Math.log10(least)), decades = Math.min(Math.ceil(Math.log10(most)) - first, 40) || 0;
  const sizes = decades > 6 ? [1] : [1, 2, 3, 4, 5, 6, 7, 8, 9];
  return Array.from({ length: decades + 1 }, (_, i) => sizes.map((size) => size * 10 ** (first + i))).flat().filter((value) => value >= least && value <= most);
}

const digitsFor = (least, most) => clamp(Math.ceil(Math.log10(Math.max(Math.abs(most), Math.abs(least)) / (most - least))) + 2 || 3, 3, 6);
const tickText = (value, digits) => (value && Math.abs(Math.log10(Math.abs(value)) - 1) >= 4 && digits < 5 ? Number(value.toPrecision(3)).toExponential().replace("+", "") : short(value, digits));

// Text is measured off the page, since a closed section has no layout.
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: `11px ${getComputedStyle(document.body).fontFamily}` });
const widthOf = (text) => ruler.measureText(text).width;
function fitted(text, room) {
  const letters = [...text];
  let shortened = text;
  while (letters.length > 1 && widthOf(shortened) > room) shortened = `${letters.slice(0, --letters.length).join("").trimEnd()}…`;
  return shortened;
}

// Places along a number's axis, each with its text.
function numbersAlong(k) {
  const digits = digitsFor(lows[k], highs[k]), half = inputs[k].count ? Math.round(valueAt(k, 0.5)) : valueAt(k, 0.5);
  const middle = roundest(half, (value) => Math.abs(shareOf(k, value) - 0.5) < 0.06);
  return [...new Set([lows[k], middle, highs[k]])].map((value) => [shareOf(k, value), tickText(value, digits + 1)]);
}

// Every level, if each can be told from the others in the room that it has. Otherwise only the `current` one is named.
function levelsAlong(k, current, each, whole) {
  const { levels } = inputs[k], texts = levels.map((level) => fitted(level, each));
  const areClear = new Set(texts).size === levels.length && texts.every((text, i) => widthOf(text) <= each && (text === levels[i] || text.length > 3));
  return areClear ? texts.map((text, i) => [placeOn(k, i), text]) : [[placeOn(k, current), fitted(levels[current], whole)]];
}

// `across` turns a place into a position. A label stays between the ends of its axis.
function labelBelow(svg, k, current, across, y, isWanted = () => true) {
  const length = across(1) - across(0), labels = isNumber[k] ? numbersAlong(k) : levelsAlong(k, current, length / inputs[k].levels.length - 6, length);
  for (const [place, text] of labels.filter(([own]) => isWanted(own))) {
    addText(svg, clamp(across(place), across(0) + widthOf(text) / 2, across(1) - widthOf(text) / 2), y, "middle", text, { class: "label" });
  }
}

function addOutline(svg, { edges }, across, up) {
  add(svg, "path", { d: edges.map(([a, b, c, d]) => `M${across(a)},${up(b)}L${across(c)},${up(d)}`).join(""), class: "window outline" });
}

// `lines` are lists of {place, value, low, high}, and `marks` are {place, value}: the setting's, and perhaps the kept one's.
function draw(svg, { k, variable, link, limit, lines, marks, current, measured, inWindow, scale: [least, most] }) {
  const [width, height] = svg.getAttribute("viewBox").split(" ").slice(2).map(Number), isStation = k >= model.inputs.length;
  const left = 48, right = width - 6, top = 15, bottom = height - (isStation ? 28 : 15);
  const across = (place) => left + (right - left) * clamp(place, 0, 1);
  const own = link === "log" ? Math.log : (value) => value;
  const up = (value) => bottom - (bottom - top) * clamp((own(value) - own(least)) / (own(most) - own(least) || 1) || 0, 0, 1);
  const path = (line, key) => line.map((point) => `${across(point.place)},${up(point[key])}`);
  svg.replaceChildren();
  svg.setAttribute("aria-label", `${titleOf(variable)} against ${titleOf(inputs[k])}`);
  if (inWindow.cells.length) {
    const d = inWindow.cells.map(([from, , to]) => `M${across(from)},${top}H${across(to)}V${bottom}H${across(from)}z`).join("");
    add(svg, "path", { d, class: "window filling" });
    addOutline(svg, inWindow, across, (place) => bottom - (bottom - top) * place);
  }
  add(svg, "rect", { x: left, y: top, width: right - left, height: bottom - top });
  // Nothing lies between two levels, so each gets a piece of its own. A curve also breaks where it has no value.
  const reach = 0.3 / lines[0].length;
  function pieces(line) {
    const found = [[]];
    for (const point of line) {
      if (!Number.isFinite(point.high - point.low)) found.push([]);
      else if (isNumber[k]) found.at(-1).push(point);
      else found.push([-reach, reach].map((by) => ({ ...point, place: point.place + by })));
    }
    return found.filter((piece) => piece.length);
  }
  lines.forEach((line, i) => {
    const band = (piece) => [...path(piece, "low"), ...path(piece, "high").reverse()].join(" ");
    for (const piece of pieces(line)) add(svg, "polygon", { points: band(piece), class: i ? "band kept" : "band" });
    for (const piece of pieces(line)) add(svg, "polyline", { points: path(piece, "value").join(" "), class: i ? "curve kept" : "curve" });
  });
  for (const [name, shape, wanted] of [["measured", dot, false], ["left-out", cross, true]]) {
    const d = measured.filter(({ leftOut }) => leftOut === wanted).map(({ place, value }) => shape(across(place), up(value))).join("");
    if (d) add(svg, "path", { d, class: name });
  }
  for (const [side, value] of sidesOf(limit)) {
    const beyond = value > most ? " ↑" : value < least ? " ↓" : "", y = up(value);
    const isUnder = y < top + 12 || (side === "min" && y < bottom - 12);
    const [atStart, atEnd] = [0, -1].map((end) => Math.abs(up(lines[0].at(end).value) - y - (isUnder ? 6 : -6))), isLeft = atStart > atEnd;
    if (!beyond) add(svg, "path", { d: `M${left},${y}H${right}`, class: "limit" });
    addText(svg, isLeft ? left + 2 : right - 2, y + (isUnder ? 10 : -3), isLeft ? "start" : "end", `${side} ${value}${beyond}`, { class: "limit" });
  }
  for (const [, value] of sidesOf(limitOn(inputs[k])?.limit)) {
    if (value >= lows[k] && value <= highs[k]) add(svg, "path", { d: `M${across(shareOf(k, value))},${top}V${bottom}`, class: "limit" });
  }
  marks.forEach(({ place, value }, i) => {
    if (Number.isFinite(value)) add(svg, "circle", { cx: across(place), cy: up(value), r: 3, class: i ? "here kept" : "here" });
  });
  const ticks = [
    ...(link === "log" ? logTicks(least, most).map((value) => `M${left},${up(value)}h3`) : []),
    ...(isLog[k] ? logTicks(lows[k], highs[k]).map((value) => `M${across(shareOf(k, value))},${bottom}v-3`) : []),
  ];
  if (ticks.length) add(svg, "path", { d: ticks.join(""), class: "ticks" });
  add(addText(svg, 0, top - 4, "start", fitted(titleOf(variable), width)), "title", {}, titleOf(variable));
  if (link === "log") ["log", "scale"].forEach((word, i) => addText(svg, left - 3, (top + bottom) / 2 + 11 * i - 1, "end", word, { class: "log" }));
  if (isStation) addText(svg, across(0.5), height - 3, "middle", titleOf(inputs[k]));
  if (isLog[k]) addText(svg, across(0.5), bottom + 12, "middle", "log scale", { class: "log" });
  if (Number.isFinite(most - least)) [[top + 8, most], [bottom, least]].forEach(([y, value]) => addText(svg, left - 3, y, "end", tickText(value, digitsFor(least, most))));
  labelBelow(svg, k, current, across, bottom + 12, (place) => !isLog[k] || Math.abs(place - 0.5) > 0.4);
}
