// Navigation, the claims' filter, saving and printing. The address is #section?setting, or #claims/verdict?setting.
const byId = (id) => document.getElementById(id);
const address = {
  read() {
    const [section, query = ""] = location.hash.slice(1).split(/\?(.*)/s);
    return { section, query };
  },
  write(changes, remember = false) {
    const { section, query } = { ...this.read(), ...changes };
    try {
      history[remember ? "pushState" : "replaceState"](null, "", `#${section}${query && `?${query}`}`);
    } catch {
      // Browsers refuse this in some previews, and when it comes too often. The page works without it.
    }
  },
};

const narrow = matchMedia("(max-width: 900px)");
const fitMenu = () => { byId("menu").open = !narrow.matches; };
narrow.addEventListener("change", fitMenu);
fitMenu();

// What the address says of a verdict: "within", for "within seed spread".
const claimsOf = (verdict) => `claims${verdict && `/${verdict.split(" ")[0]}`}`;

function reveal(section) {
  const [id] = section.split("/"), target = id && byId(id);
  if (!target) return;
  if (id === "claims" && byId("filters")) {
    const verdict = [...byId("by-verdict").options].find(({ value }) => claimsOf(value) === section);
    byId("by-verdict").value = verdict?.value ?? "";
    byId("by-basis").value = byId("by-words").value = "";
    filterClaims();
  }
  if (target.matches("details")) target.open = true;
  target.scrollIntoView();
  const focused = target.querySelector(":scope > summary") ?? target;
  if (focused === target) target.tabIndex = -1;
  focused.focus({ preventScroll: true });
}

function filterClaims() {
  const [verdict, basis, words] = ["verdict", "basis", "words"].map((name) => byId(`by-${name}`).value);
  const rows = [...document.querySelectorAll(".claims tbody tr")], wanted = words.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = (verdict && row.dataset.verdict !== verdict) || (basis && row.dataset.basis !== basis) ||
      !wanted.every((word) => text.includes(word));
  }
  byId("matches").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} claims`;
}
if (byId("filters")) {
  for (const event of ["input", "change"]) byId("filters").addEventListener(event, filterClaims);
  byId("by-verdict").addEventListener("change", ({ target }) => address.write({ section: claimsOf(target.value) }));
  for (const link of document.querySelectorAll("a[data-verdict]")) link.href = `#${claimsOf(link.dataset.verdict)}`;
  filterClaims();
}

// The page holds each of these files once.
for (const link of document.querySelectorAll('a[download$=".docx"]')) link.href = document.querySelector('a[download$=".docx"]').href;
for (const link of document.querySelectorAll('a[download$=".png"]')) link.href = link.closest("figure").firstElementChild.src;

addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  fitMenu();
  address.write({ section: link.hash.slice(1) }, true);
  reveal(link.hash.slice(1));
});
for (const event of ["load", "hashchange"]) addEventListener(event, () => reveal(address.read().section));

// A table that is too wide for paper is printed in parts. Each lists its columns, and -1 numbers the rows.
function addParts(table) {
  for (const places of table.dataset.parts.split(";").reverse()) {
    const part = table.cloneNode(true);
    for (const row of part.rows) {
      const cells = [...row.cells], count = document.createElement(cells[0].tagName);
      count.textContent = row.rowIndex || "No.";
      row.replaceChildren(...places.split(" ").map((place) => cells[place] ?? count));
    }
    part.className = "part";
    table.after(part);
  }
}

// Browsers would end a line at the hyphen of 1.5e-05.
function keepWhole(element) {
  for (const text of [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE)) {
    const pieces = text.data.split(/(-?[\d.]+e[-+]\d+)/);
    const whole = (textContent) => Object.assign(document.createElement("span"), { className: "whole", textContent });
    if (pieces.length > 1) text.replaceWith(...pieces.map((piece, k) => (k % 2 ? whole(piece) : piece)));
  }
}

// One long name would make its table wider than the paper, and the browser would shrink every page to fit.
function loosen(cell) {
  if (/\S{19}/.test(cell.textContent) && !cell.children.length) {
    const pieces = cell.textContent.split(/(?<=[_/])|([^\d\s_/]{14})/).filter(Boolean);
    cell.replaceChildren(...pieces.flatMap((piece) => [piece, document.createElement("wbr")]));
  }
}

let isReadyToPrint = false;
function prepareToPrint() {
  isReadyToPrint = true;
  document.querySelectorAll(".table :is(th, td:not(.number))").forEach(loosen);
  document.querySelectorAll("main :is(p, dd div, figcaption, summary, td:not(.number), small)").forEach(keepWhole);
  document.querySelectorAll('table[data-parts*=";"]').forEach(addParts);
}

// On paper nothing can be opened, so all of it is.
let openedToPrint = [];
function fitPaper(printing) {
  if (printing && !isReadyToPrint) prepareToPrint();
  if (printing) openedToPrint.push(...document.querySelectorAll("main details:not([open])"));
  for (const details of openedToPrint) details.open = printing;
  if (!printing) openedToPrint = [];
}
addEventListener("beforeprint", () => fitPaper(true));
addEventListener("afterprint", () => fitPaper(false));
matchMedia("print").addEventListener("change", ({ matches }) => fitPaper(matches));
