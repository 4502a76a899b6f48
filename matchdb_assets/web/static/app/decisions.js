// May we pay? Each grantee of a list with its decision, and the files to keep.
import { fetchWritten, pageOf, read, statusOf } from "#web/app/server.js";
import { blank, button, el, fill, pill, problemNote, prose, say, select } from "#web/common/dom.js";
import { bareEin, count, firstRows, joined, messageOf, plural } from "#web/common/words.js";

const GRANTORS = { foundation: "a private foundation", fund: "a donor-advised fund", donor: "a donor" };
/** @type {Record<string, string>} */
const TONES = { pay: "YES", stop: "warning" };
const TOO_OLD = 412;
const AT_ONCE = 200;
const ROW_NUMBERS = 3;

/** @param {string} decision */
const decisionPill = (decision) => pill(TONES[decision] ?? "MAYBE", decision);
/** @param {DecidedGrantee} grantee */
const needsALook = (grantee) => grantee.decision !== "pay" || grantee.is_warned;

/** @param {ChangedDecision} change */
export const changeLine = ({ name, was, now, why }) =>
  el("li", el("div", el("b", name), " ", decisionPill(was), " → ", decisionPill(now), el("p.quiet", why)));

/** @param {DecidedGrantee} grantee */
function line({ name, rows, decision, decision_reason, ein, legal_name, charity_class, review_note }) {
  const body = ein && [legal_name && el("a", { href: pageOf(ein) }, legal_name), " ", el("span.ein", bareEin(ein))];
  const review = el("a.button.small", { href: `${location.pathname}#row-${rows[0]}` }, "Review");
  review.ariaLabel = `Review ${name}`;
  return el(
    "li.grantee",
    el(
      "div",
      el("p", el("b", name), " ", decisionPill(decision)),
      el("p.quiet", firstRows(rows, ROW_NUMBERS), body && [" · ", body], charity_class && ` · ${charity_class}`),
      el("p.why", prose(decision_reason)),
      review_note && el("p.quiet", `Note: ${review_note}`),
    ),
    review,
  );
}

/** The tabs, and the grantees of the chosen one. @param {DecidedGrantee[]} grantees */
function sorted(grantees) {
  const groups = new Map([
    ["Need a look", grantees.filter(needsALook)],
    ...Map.groupBy(grantees, (each) => each.decision),
  ]);
  const [tabs, lines, more] = [
    el(".actions", { role: "group", ariaLabel: "Decisions" }),
    el("ul.lines"),
    el("p.centred"),
  ];
  /** @param {string} chosen */
  function show(chosen, most = AT_ONCE) {
    const shown = groups.get(chosen) ?? [];
    for (const tab of tabs.querySelectorAll("button")) tab.ariaPressed = String(tab.value === chosen);
    fill(lines, shown.length ? shown.slice(0, most).map(line) : el("li.quiet", "Every grantee may be paid."));
    say(more, shown.length > most && button("", () => show(chosen, most + AT_ONCE), "Show more"));
  }
  for (const [value, each] of groups)
    tabs.append(
      Object.assign(
        button(".chip", () => show(value), value, el("b", count(each.length))),
        { value },
      ),
    );
  show("Need a look");
  return [tabs, el("section.panel", lines, more)];
}

/** @param {HTMLElement} main @param {AboutServer} about @param {ListState} list @param {string} path */
export async function drawDecisions(main, about, list, path) {
  const [body, changed, problem] = [el(".results"), el("section.panel", { hidden: true }), problemNote()];
  const grantor = select({ onchange: () => check() }, Object.entries(GRANTORS), list.grantor);
  let allowOld = new URLSearchParams(location.search).get("decisions") === "old";
  let turn = 0;
  /** @param {string} what @param {string} label @param {string} classes */
  function downloading(what, label, classes) {
    const made = button(classes, save, label);
    async function save() {
      fill(made, "Preparing…").disabled = true;
      await fetchWritten(path, `${what}?allow_old=${allowOld}`).catch((error) => say(problem, messageOf(error)));
      fill(made, label).disabled = false;
    }
    return made;
  }
  const files = el(
    ".actions",
    downloading("checked", "Download decisions", ""),
    downloading("evidence", "Download evidence", ".primary"),
  );

  function goOn() {
    allowOld = true;
    history.replaceState(null, "", "?decisions=old");
    check();
  }

  async function showChanges() {
    /** @type {ChangedDecision[]} */
    const changes = await read(`${path}/changes`);
    const heading = el("h2", `${plural(changes.length, "decision")} changed since release ${list.build}`);
    const seen = el("p.quiet", el("a", { href: "?columns" }, "Match the list again"), " once you have seen to these.");
    say(changed, changes.length > 0 && [heading, el("ul.lines", changes.slice(0, AT_ONCE).map(changeLine)), seen]);
  }

  async function check() {
    const mine = ++turn;
    say(problem, null);
    files.hidden = true;
    fill(body, el("p.quiet.centred", { role: "status" }, "Checking…"));
    try {
      /** @type {Decisions} */
      const { summary, grantees } = await read(`${path}/decisions?grantor=${grantor.value}&allow_old=${allowOld}`, {
        method: "POST",
      });
      if (mine !== turn) return;
      const dates = Object.entries(summary.files).map(([name, date]) => `${name} ${date}`);
      files.hidden = false;
      fill(
        body,
        !summary.is_current && el("p.problem", "This release is over two months old. Do not rely on it for a payment."),
        summary.not_checked.length > 0 && el("p.lacking", `Not checked: ${summary.not_checked.join(", ")}`),
        sorted(grantees),
        el("p.quiet", `From: ${joined(dates)}`),
      );
      if (about.build !== list.build) await showChanges();
    } catch (error) {
      if (statusOf(error) !== TOO_OLD) return say(problem, messageOf(error));
      fill(
        body,
        blank(
          "The IRS's files are out of date",
          el("p", prose(messageOf(error))),
          el("p", el("a", { href: "/setup" }, "See the files, and update them")),
          button("", goOn, "Go on all the same"),
        ),
      );
    }
  }

  document.title = `Decisions on ${list.name} · matchdb`;
  const heading = el(
    "header",
    el("h1", "May we pay?"),
    el("p.lead", list.name, " · ", el("a", { href: location.pathname }, "Review the matches")),
  );
  const controls = el(".actions.apart", el("label.actions", "We are", grantor), files);
  fill(main, el(".page", heading, controls, problem, changed, body));
  await check();
}
