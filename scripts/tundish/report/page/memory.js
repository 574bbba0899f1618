// Nothing typed is lost. The address holds the setting, Back leaves it alone, and Undo takes back whatever replaced it.
const MOST_UNDONE = 50;
let earlier = history.state?.earlier ?? [], lastJump = "";
lately = history.state?.lately ?? [];

// A mark on the browser's entry tells Back and Forward from a pasted address, and keeps what Undo and Load need.
function markEntry() {
  try {
    history.replaceState({ earlier, lately }, "");
  } catch {
    // As for the address.
  }
}

// Each input goes by its name and as it was typed. The kept setting's go by a tilde and the name.
function record(place = { section: "what-if" }) {
  const typed = fields.map(({ value }, k) => [inputs[k].name, isNumber[k] ? value : inputs[k].levels[value] ?? ""]);
  const others = (kept ?? []).map((value, k) => [`~${inputs[k].name}`, written(value, k)]);
  address.write({ ...place, query: String(new URLSearchParams([...typed, ...others, ...viewsInAddress.flatMap((view) => view.written())])) });
  markEntry();
}

function edited() {
  lastJump = "";
  update();
}

// `act` replaces what was typed or kept. Several jumps of one kind in a row are undone together.
function jump(kind, act, place) {
  if (!kind || kind !== lastJump) earlier = [...earlier, { typed: fields.map(({ value }) => value), kept, entry: entryAt(onScreen()) }].slice(-MOST_UNDONE);
  lastJump = kind;
  act();
  update();
  record(place);
}

function undo() {
  const last = earlier.pop();
  show(last.typed);
  kept = last.kept;
  prefer(last.entry);
  if (!earlier.length) byId("reset").focus();
  edited();
  record();
}

function showAddress() {
  const query = new URLSearchParams(address.read().query), usual = start();
  for (const view of viewsInAddress) view.show(query);
  if (!query.size) return showOpening();
  const settingOf = (mark) => inputs.map(({ name, levels }, k) => {
    const text = query.get(mark + name);
    return text === null ? usual[k] : isNumber[k] ? text : levels.indexOf(text);
  });
  show(settingOf(""));
  const other = inputsOf(settingOf("~")).map((value) => parse(String(value)));
  kept = query.has(`~${inputs[0].name}`) && other.every((value, k) => Number.isFinite(value) && (isNumber[k] || value >= 0)) ? other : null;
}

// A study that was run again may have other inputs.
earlier = earlier.filter(({ typed }) => typed.length === fields.length);
showAddress();
update();
markEntry();
addEventListener("hashchange", () => (history.state || !address.read().query ? record({}) : jump("", showAddress, {})));
// The rest of the page writes the address too.
for (const event of ["click", "change"]) addEventListener(event, () => history.state || markEntry());
// Browsers stop writing the address if it is asked for too often, so a drag or a held key writes it at its end.
controls.addEventListener("change", () => record());
views.addEventListener("keyup", (event) => event.key in KEY_STEPS && record());
// After Back or a reload, a browser may refill the fields, and tells no one.
addEventListener("pageshow", () => setTimeout(update));
