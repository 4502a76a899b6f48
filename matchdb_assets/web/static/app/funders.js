// Who funds such grantees.
import { addressOf, choice, entry, explore, mainEntry, PAGE, totalLine } from "#web/app/explorer.js";
import { defined, linked, years } from "#web/app/parts.js";
import { pageOf, read } from "#web/app/server.js";
import { blank, el, pill } from "#web/common/dom.js";
import { exactDollars, joined, plural } from "#web/common/words.js";

/** @import { Asked } from "#web/app/explorer.js" */

/** @param {Funder} funder */
function row(funder) {
  const figures = joined([
    `${plural(funder.n_grants, "grant")} to ${plural(funder.n_grantees, "grantee")}`,
    funder.total !== null && `${exactDollars(funder.total)} in cash`,
    funder.median !== null && `median ${exactDollars(funder.median)}`,
    funder.in_kind && `${exactDollars(funder.in_kind)} more in kind`,
    years(funder),
  ]);
  const examples = funder.examples.map((grant) => {
    const about = joined([grant.amount !== null && exactDollars(grant.amount), grant.tax_year, grant.purpose]);
    return el("li", linked(grant.ein, grant.name ?? "A grantee with no known EIN"), " ", el("span.quiet", about));
  });
  const isClosed = funder.how_to_apply[0]?.is_preselected;
  return el(
    ".hit",
    el(
      ".card",
      el(
        "p",
        el("strong", linked(funder.ein, funder.name)),
        " ",
        el("span.quiet", joined([funder.city, funder.state], ", ")),
      ),
      el("span", figures),
      el(
        "span.facts",
        funder.has_funded && pill("YES", "has given to it"),
        isClosed && pill("MAYBE", "preselected only"),
      ),
      el("ul.examples", examples, el("li", el("a", { href: `${pageOf(funder.ein)}/grants` }, "All of its grants"))),
      !isClosed &&
        Object.keys(funder.applying).length > 0 &&
        el("details.terms", el("summary", "How to apply"), defined(funder.applying)),
    ),
  );
}

/** @param {HTMLElement} main @param {AboutServer} about */
export function draw(main, about) {
  /** @param {Asked} asked @param {number} offset */
  async function load(asked, offset) {
    if (!about.has_returns)
      return { rows: [], above: blank("No returns are loaded", el("p", "Grants come from returns.")) };
    if (!Object.keys(asked).length) return { rows: [] };
    /** @type {{ total: number, funders: Funder[] }} */
    const found = await read(addressOf("/api/funders", { ...asked, limit: String(PAGE), offset: String(offset) }));
    const above = found.total ? totalLine(plural(found.total, "funder")) : blank("No loaded return has such a grant");
    return { above, rows: found.funders.map(row), hasMore: offset + PAGE < found.total };
  }
  document.title = "Funders · matchdb";
  const heading = [
    el("h1", "Find funders"),
    el("p.lead", "Those that gave to bodies like yours, in a place or a field, or for a purpose."),
    el("p.quiet", about.coverage),
  ];
  const fields = [
    mainEntry("like", "Grantees like: a name or an EIN"),
    entry("state", "State"),
    entry("town", "Town"),
    choice("ntee", "Any field", Object.entries(about.words.ntee)),
    entry("purpose", "Purpose"),
  ];
  return explore(main, heading, fields, load);
}
