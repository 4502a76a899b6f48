"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const PAGE = 50;
const FILE = "verdicts.json";
const UNMARKED = new Set(["THE", "OF", "AND", "FOR", "INC", "INCORPORATED", ""]);
const byId = (id) => document.getElementById(id);
const count = (n) => n.toLocaleString("en-US");

// Verdicts by case number. The browser keeps them, so closing the page loses nothing.
let picks = {};
let current = 0;
let shownPage = -1;
try {
  picks = JSON.parse(localStorage.getItem(data.id)) ?? {};
} catch {}

function remember() {
  try {
    localStorage.setItem(data.id, JSON.stringify(picks));
  } catch {} // Some browsers keep nothing for a local file.
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const quiet = (...children) => element("p", { className: "quiet" }, ...children);
const plain = (word) => word.normalize("NFD").toUpperCase().replace(/[^A-Z0-9]/g, "");
const pieces = (text) => (text ?? "").split(/([\s,/()-]+)/);

// The text, with each word marked that `other` lacks.
function marked(text, other, isFound = (word, known) => known.includes(word)) {
  const known = pieces(other).map(plain).filter(Boolean);
  const differs = (word) => other && !UNMARKED.has(word) && !isFound(word, known);
  return pieces(text).map((word) => (differs(plain(word)) ? element("mark", {}, word) : word));
}

// In an address ST is STREET, and a ZIP code differs only from another.
function markedAddress(text, other) {
  const isZip = (word) => /^\d{5}$/.test(word);
  const shortens = (short, long) => short === long || (/^[A-Z]+$/.test(short) && long.startsWith(short));
  return marked(text, other, (word, known) =>
    isZip(word) && !known.some(isZip) ? true : known.some((each) => shortens(word, each) || shortens(each, word)),
  );
}

function addressOf(query) {
  return [query.street, query.unit, query.city, query.state, query.zip].filter(Boolean).join(", ");
}

function choice(number, key, ein, body, aside) {
  return element(
    "button",
    { className: "choice", value: ein, onclick: () => pick(number, ein) },
    element("kbd", {}, key),
    element("div", {}, ...body),
    element("div", {}, ...aside),
  );
}

function candidateChoice(number, query, candidate, position) {
  const isOtherName = candidate.legal_name && candidate.legal_name !== candidate.name;
  const body = [
    element("p", {}, ...marked(candidate.name, `${query.name ?? ""} ${query.dba ?? ""}`)),
    isOtherName && quiet(`Legal name: ${candidate.legal_name}`),
    element("p", {}, ...markedAddress(candidate.address, addressOf(query))),
    quiet(candidate.reason),
  ];
  const aside = [
    element("p", {}, candidate.score.toFixed(2)),
    quiet(candidate.ein.slice(4)),
    quiet(candidate.is_active ? "active" : "not active"),
  ];
  return choice(number, String(position + 1), candidate.ein, body, aside);
}

function caseSection(number) {
  const { rows, query, reason, family_id, candidates } = data.cases[number];
  const more = rows.length > 5 ? ` and ${count(rows.length - 5)} more` : "";
  return element(
    "section",
    { className: "case", id: `case-${number}` },
    element(
      "div",
      { onclick: () => go(number) },
      quiet(`${rows.length > 1 ? "Rows" : "Row"} ${rows.slice(0, 5).join(", ")}${more}`),
      element("h2", {}, ...marked(query.name, candidates[0].name)),
      query.dba && element("p", {}, `Also: ${query.dba}`),
      element("p", {}, ...markedAddress(addressOf(query), candidates[0].address)),
      query.ein && element("p", {}, `EIN given: ${query.ein}`),
      quiet(reason),
      family_id && quiet(`Family: ${family_id}`),
    ),
    element(
      "div",
      {},
      ...candidates.map((each, position) => candidateChoice(number, query, each, position)),
      choice(number, "N", "none", ["None of these"], []),
    ),
  );
}

function draw() {
  const total = data.cases.length;
  const page = Math.floor(current / PAGE);
  const numbers = [...Array(Math.min(PAGE, total - page * PAGE)).keys()].map((n) => n + page * PAGE);
  if (page !== shownPage) byId("cases").replaceChildren(...numbers.map(caseSection));
  shownPage = page;
  for (const number of numbers) {
    const section = byId(`case-${number}`);
    section.classList.toggle("current", number === current);
    for (const button of section.querySelectorAll(".choice")) {
      button.setAttribute("aria-pressed", picks[number]?.ein === button.value);
    }
  }
  byId("progress").textContent = total
    ? `${count(Object.keys(picks).length)} of ${count(total)} reviewed`
    : "Nothing needs review.";
  byId("page").textContent = `${page + 1} of ${Math.ceil(total / PAGE)}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = (page + 1) * PAGE >= total;
  document.querySelector("footer").hidden = total <= PAGE;
}

function go(number) {
  current = Math.max(0, Math.min(number, data.cases.length - 1));
  draw();
  byId(`case-${current}`)?.scrollIntoView({ block: "center" });
}

function pick(number, ein) {
  picks[number] = { ein, at: new Date().toISOString() };
  remember();
  go(number + 1);
}

// Clears this case, or else the one just decided.
function undo() {
  const number = current in picks ? current : current - 1;
  delete picks[number];
  remember();
  go(number);
}

function save() {
  const by = byId("reviewer").value;
  const made = Object.entries(picks).map(([n, verdict]) => ({ query: data.cases[n].query, by, ...verdict }));
  const text = JSON.stringify({ format: data.format, verdicts: [...data.earlier, ...made] }, null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  element("a", { href, download: FILE }).click();
  byId("saved").hidden = false;
  byId("saved").textContent = `Saved among your downloads. Run match again with --verdicts ${FILE}`;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === byId("reviewer")) {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    return;
  }
  const candidate = data.cases[current]?.candidates[Number(event.key) - 1];
  const actions = {
    j: () => go(current + 1),
    arrowdown: () => go(current + 1),
    k: () => go(current - 1),
    arrowup: () => go(current - 1),
    n: () => data.cases.length && pick(current, "none"),
    u: undo,
    s: save,
  };
  const action = candidate ? () => pick(current, candidate.ein) : actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

function drawSummary() {
  document.title = byId("title").textContent = `Review of ${data.title}`;
  byId("about").textContent = `Matched against ${data.reference} of build ${data.build}`;
  const tiers = Object.keys(data.counts);
  for (const tier of tiers) {
    const figure = [element("dt", {}, tier), element("dd", {}, count(data.counts[tier]))];
    byId("counts").append(element("div", { style: `--tier: var(--${tier})` }, ...figure));
  }
  const totals = data.histogram.NO.map((_, bin) => tiers.reduce((n, tier) => n + data.histogram[tier][bin], 0));
  totals.forEach((total, bin) => {
    const bars = tiers.map((tier) => {
      // On a square-root scale, or the sure rows at both ends would flatten the rest.
      const height = (100 * Math.sqrt(total / Math.max(...totals)) * data.histogram[tier][bin]) / total;
      return height && element("div", { style: `--tier: var(--${tier}); height: ${height}%` });
    });
    const range = [bin, bin + 1].map((edge) => (edge / totals.length).toFixed(2)).join(" to ");
    byId("histogram").append(element("div", { title: `${range}: ${count(total)}` }, ...bars));
  });
}

drawSummary();
draw();
document.addEventListener("keydown", onKey);
byId("save").onclick = save;
byId("previous").onclick = () => go((shownPage - 1) * PAGE);
byId("next").onclick = () => go((shownPage + 1) * PAGE);
