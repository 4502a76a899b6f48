// Search as you type. The address keeps the search, so Back and bookmarks return to it.
import { pageOf, search } from "#web/app/server.js";
import { describe } from "#web/common/card.js";
import { blank, button, el, fill, pill, problemNote, select } from "#web/common/dom.js";
import { messageOf } from "#web/common/words.js";

const PAGE = 20;
const TYPING_PAUSE_MS = 60;

/** @param {string} text */
const capital = (text) => text[0].toUpperCase() + text.slice(1);

/** @param {string} name @param {string} label @param {string[][]} options */
const choice = (name, label, options) => select({ name, ariaLabel: label }, [["", label], ...options]);

/** @param {AboutServer} about */
function filters({ words, statuses }) {
  const subsections = Object.entries({ ...words.subsection, "03": "a charity or foundation" }).sort();
  /** @param {string[]} entry */
  const numbered = ([code, text]) => [
    code,
    `${code < "30" ? `501(c)(${Number(code)}): ` : ""}${text.replace(/^an? /, "")}`,
  ];
  return [
    el("input", { name: "state", placeholder: "State", ariaLabel: "State", size: 6, autocomplete: "off" }),
    el("input", { name: "town", placeholder: "Town", ariaLabel: "Town", size: 12, autocomplete: "off" }),
    choice("subsection", "Any type", subsections.map(numbered)),
    choice("ntee", "Any field", Object.entries(words.ntee)),
    choice(
      "status",
      "Any status",
      statuses.map((status) => [status, capital(status)]),
    ),
  ];
}

/** @param {HTMLElement} main @param {AboutServer} about */
export function draw(main, about) {
  const box = el("input.query", {
    name: "q",
    type: "search",
    placeholder: "Name or EIN",
    ariaLabel: "Name or EIN",
    autocomplete: "off",
    maxLength: 200,
  });
  const fields = [box, ...filters(about)];
  const form = el("form.search", { role: "search" }, box, el(".actions", fields.slice(1)));
  const results = el(".results", { ariaLive: "polite" });
  let timer = 0;
  let nSearches = 0;
  let isBestWeak = false;

  /** @param {Hit} hit */
  const row = (hit) =>
    el(
      "a.hit",
      { href: pageOf(hit.ein) },
      describe(hit, { name: hit.matched_name, variant: hit.matched_variant ?? undefined }),
      hit.is_weak && pill("MAYBE", "weak fit"),
    );
  const opening = () =>
    about.has_lists &&
    el(
      "a.invitation",
      { href: "/lists" },
      el("strong", "Have a whole list?"),
      el("span.quiet", "Match a spreadsheet of names to EINs, and see which you may give to."),
    );

  /** @param {HTMLElement[]} shown */
  async function find(shown = []) {
    const turn = ++nSearches;
    const asked = Object.fromEntries(
      fields.filter((field) => field.value.trim()).map((field) => [field.name, field.value]),
    );
    history.replaceState(null, "", Object.keys(asked).length ? `?${new URLSearchParams(asked)}` : "/");
    document.title = asked.q ? `${asked.q} · matchdb` : "matchdb";
    if (!asked.q) return fill(results, opening());
    try {
      const hits = await search({ ...asked, limit: String(PAGE + 1), offset: String(shown.length) });
      if (turn !== nSearches) return;
      const rows = [...shown, ...hits.slice(0, PAGE).map(row)];
      const more = hits.length > PAGE && button(".more", () => find(rows), "Show more");
      const advice =
        Object.keys(asked).length > 1 ? "Try fewer words, or clear a filter." : "Try fewer words, or another spelling.";
      if (!shown.length) isBestWeak = hits[0]?.is_weak;
      const doubt =
        isBestWeak && el("p.lacking", "The best hit is weak. The one you mean may have another legal name.");
      fill(results, rows.length ? [doubt, el(".panel", rows), more] : blank("Nothing on record fits", el("p", advice)));
      if (shown.length) rows[shown.length]?.focus();
    } catch (error) {
      if (turn === nSearches) fill(results, problemNote(messageOf(error)));
    }
  }

  form.oninput = ({ target }) => {
    clearTimeout(timer);
    // A place that is half typed is no place, and would be refused.
    const isPlace = fields.some((field) => field === target && ["state", "town"].includes(field.name));
    timer = setTimeout(find, isPlace ? 10 * TYPING_PAUSE_MS : TYPING_PAUSE_MS);
  };
  main.onkeydown = async (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) {
      clearTimeout(timer);
      await find();
      if (event.target === box) results.querySelector(/** @type {"a"} */ ("a.hit"))?.focus();
    }
    const stops = [box, ...results.querySelectorAll(/** @type {"a"} */ ("a.hit"))];
    const place = stops.findIndex((stop) => stop.matches(":focus"));
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || place < 0) return;
    event.preventDefault();
    stops[place + step]?.focus();
  };

  const asked = new URLSearchParams(location.search);
  for (const field of fields) field.value = asked.get(field.name) ?? "";
  const lacking = about.gaps && el("p.lacking", about.gaps);
  const heading = el(
    "header",
    el("h1", "Find a US nonprofit"),
    el("p.lead", "By any name that it has had, or by its EIN."),
    lacking,
  );
  fill(main, el(".page.narrow-page", heading, form, results));
  box.focus();
  return find();
}
