// The page of one organization.
import { pageOf, read } from "#web/app/server.js";
import { timeline, yearsOf } from "#web/app/timeline.js";
import { statusPills } from "#web/common/card.js";
import { button, el, fill } from "#web/common/dom.js";
import { bareEin, count, dollars, joined, plural } from "#web/common/words.js";

/** @import { Child } from "#web/common/dom.js" */

const FIRST_LINES = 8;
const SHOWN =
  "card,entity,standing,names,addresses,events,websites,relations,clusters,people,returns,funders,unsure_funding,grantees";
/** @type {Record<string, string>} */
const TIES = {
  parent: "Its group's parent",
  member: "In its group",
  named: "Named on its return",
  named_by: "Names it on a return",
};
/** @type {Record<string, string>} */
const FAMILIES = {
  group_exemption: "Group exemption",
  related_system: "Related organizations",
  care_of_network: "Mail in one body's care",
  shared_website: "Same website",
  brand: "Same brand",
  co_tenant: "Same street address",
};

/** @param {Years} row */
const years = (row) => joined([...new Set([row.first_year, row.last_year])], " to ");
/** @param {string | null} ein @param {string | null} [name] */
const linked = (ein, name) => (ein ? el("a", { href: pageOf(ein) }, name ?? bareEin(ein)) : name);
/** @param {Child} text @param {Child} about @param {Child} [aside] */
const line = (text, about, aside) => el("li", el("div", el("p", text), el("p.quiet", about)), el("p.quiet", aside));

/**
 * A section with nothing in it is left out, and a long one shows its first lines.
 * @param {string} title @param {Node[]} lines
 */
function section(title, lines, nFirst = FIRST_LINES) {
  if (!lines.length) return null;
  const list = el("ul.lines", lines.slice(0, nFirst));
  function showAll() {
    fill(list, lines);
    all.remove();
  }
  const all = button(".link", showAll, `Show all ${count(lines.length)}`);
  return el("section.panel", el("h2", title), list, lines.length > nFirst && all);
}

/** @param {Record<string, string>} inWords @param {Card} card */
function standing(inWords, card) {
  const figures = Object.entries({ Revenue: card.revenue, Assets: card.assets }).flatMap(([name, amount]) =>
    typeof amount === "number" ? el("p", el("span.quiet", name), el("b", dollars(amount))) : [],
  );
  const period = card.tax_period && `Year to ${card.tax_period}`;
  return el(
    "section.panel.summary",
    el(
      "dl",
      Object.entries(inWords).map(([heading, text]) => [el("dt", heading), el("dd", text)]),
      card.suggested_name && [
        el("dt", "See also"),
        el("dd", linked(card.suggested_ein ?? null, card.suggested_name), `. ${card.suggestion_reason}`),
      ],
    ),
    figures.length > 0 && el(".figures", figures, el("p.quiet", period)),
  );
}

/**
 * These are only the largest, so "Show all" would not be true of them.
 * @param {string} title @param {Counterpart[]} rows @param {Grants[]} unsure
 */
function grants(title, rows, unsure = []) {
  /** @param {Grants} row */
  const about = (row) => joined([plural(row.n_grants, "grant"), years(row)]);
  const lines = rows.map((row) =>
    line(linked(row.other_ein, row.name), about(row), row.amount !== null && el("b", dollars(row.amount))),
  );
  /** @param {Grants} row */
  const left = (row) => joined([plural(row.n_grants, "grant"), row.amount !== null && dollars(row.amount)], ", ");
  return section(
    title,
    [...lines, ...unsure.map((row) => line(`Not counted: ${left(row)}, that may be its own`, years(row)))],
    Infinity,
  );
}

/** Revenue and expenses as a pair of bars for each return, the latest first. @param {TaxReturn[]} returns */
function finances(returns) {
  const most = Math.max(1, ...returns.flatMap((row) => [row.revenue ?? 0, row.expenses ?? 0]));
  /** @param {string} name @param {number | null} amount @param {string} track */
  const figure = (name, amount, track) => {
    const bar = amount !== null && amount > 0 && el("i");
    if (bar) bar.style.width = `${(100 * amount) / most}%`;
    return [el("span.quiet", name), el(track, bar), el("span", amount === null ? "not given" : dollars(amount))];
  };
  const lines = returns.toReversed().map((row) => {
    const form = `Form ${row.form.replace(/(?<=\d)(?=[A-Z])/, "-")}`;
    const about = joined([form, row.assets !== null && `assets ${dollars(row.assets)}`]);
    const bars = [figure("Revenue", row.revenue, ".track"), figure("Expenses", row.expenses, ".track.past")];
    return el("li.spell", el("div", el("p", String(row.tax_year)), el("p.quiet", about)), el(".bars", bars));
  });
  return section("Returns", lines);
}

/** @param {OrganizationRecord} record @param {Record<string, string>} eventWords */
function tiesAndEvents({ people = [], relations, clusters, events }, eventWords) {
  const sections = {
    "Officers and directors": people.map((row) => line(row.name, row.title, years(row))),
    Relatives: relations.map((row) => line(linked(row.related_ein, row.name), TIES[row.role], years(row))),
    Families: clusters.map((row) => {
      const name = linked(row.central_ein, row.label?.replace("|", ", "));
      return line(name, FAMILIES[row.cluster_type], plural(row.size, "member"));
    }),
    Events: events.map((row) => line(eventWords[row.event], null, row.event_date)),
  };
  return Object.entries(sections).map(([title, lines]) => section(title, lines));
}

/** @param {HTMLElement} main @param {AboutServer} about @param {string} ein */
export async function draw(main, about, ein) {
  /** @type {OrganizationRecord} */
  const record = await read(`/api/organizations/${ein}?sections=${SHOWN}`);
  const { names, addresses, websites, returns = [], funders = [], unsure_funding: unsure = [], grantees = [] } = record;
  const card = record.card ?? record.entity[0];
  const name = card.name ?? names[0]?.name ?? bareEin(card.ein);
  const axis = yearsOf([...names, ...addresses]);
  /** @param {OrganizationRecord["addresses"][0]} row */
  const place = (row) => joined([row.street, row.unit, row.city, joined([row.state, row.zip5], " ")], ", ");
  const nameLines = timeline(names, (row) => row.name, axis);
  const site = websites.find((each) => each.kind !== "email_domain")?.site_key;

  document.title = `${name} · matchdb`;
  fill(
    main,
    el(
      ".page",
      el(
        "header",
        el("h1", name),
        card.second_name && el("p.lead", card.second_name),
        el("p.lead", joined([card.address, site])),
        el(".actions", el("span.ein", `EIN ${bareEin(card.ein)}`), statusPills(card)),
      ),
      standing(record.in_words, card),
      finances(returns),
      funders.length + unsure.length + grantees.length > 0 &&
        el(".columns", grants("Its largest funders", funders, unsure), grants("Its largest grantees", grantees)),
      section("Names", nameLines),
      section("Addresses", timeline(addresses, place, axis)),
      el(".columns", tiesAndEvents(record, about.words.event)),
    ),
  );
}
