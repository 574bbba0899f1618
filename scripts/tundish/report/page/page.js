// Navigation, the claims' filter, saving and printing. The address is #section?setting.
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

function reveal(id) {
  const target = id && byId(id);
  if (!target) return;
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
  filterClaims();
}

for (const link of document.querySelectorAll('a[download$=".png"]')) link.href = link.closest("figure").firstElementChild.src;

addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  if (link.dataset.verdict) {
    byId("by-verdict").value = link.dataset.verdict;
    filterClaims();
  }
  fitMenu();
  address.write({ section: link.hash.slice(1) }, true);
  reveal(link.hash.slice(1));
});
for (const event of ["load", "hashchange"]) addEventListener(event, () => reveal(address.read().section));

// On paper nothing can be opened, so all of it is.
let openedToPrint = [];
function fitPaper(printing) {
  if (printing) openedToPrint.push(...document.querySelectorAll("main details:not([open])"));
  for (const details of openedToPrint) details.open = printing;
  if (!printing) openedToPrint = [];
}
addEventListener("beforeprint", () => fitPaper(true));
addEventListener("afterprint", () => fitPaper(false));
matchMedia("print").addEventListener("change", ({ matches }) => fitPaper(matches));
