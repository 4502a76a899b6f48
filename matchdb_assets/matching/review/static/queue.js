// The cases of a review in a column, with filters. Only those in sight have elements.
import { addressOf, warningOf } from "./candidates.js";
import { button, count, el, fill, pill, plural } from "./dom.js";
import { NONE } from "./verdicts.js";

const ROW_HEIGHT = 58;
const HINTS = {
  MAYBE: "Rows that need a person's eye",
  YES: "Rows that were matched",
  NO: "Rows that nothing on record fits",
  Flagged: "Matched to an organization that is revoked, no longer listed or not deductible",
  All: "Every row",
};

export class Queue {
  shown = [];

  // `onPick` gets a case that was clicked; `onFilter` is called when a filter has changed.
  constructor(review, verdicts, onPick, onFilter) {
    Object.assign(this, { review, verdicts, onPick });
    this.group = review.cases.some((each) => each.tier === "MAYBE") ? "MAYBE" : "All";
    this.tabs = Object.keys(HINTS).map((group) => {
      const onclick = () => ((this.group = group), onFilter());
      return el("button", { type: "button", value: group, title: HINTS[group], onclick });
    });
    this.text = el("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows", oninput: onFilter });
    const states = ["Any", "Undecided", "Decided"].map((state) => el("option", state));
    this.state = el("select", { ariaLabel: "Show decided or undecided rows", onchange: onFilter }, states);
    this.rows = el(".rows");
    this.scroller = el(".scroller", { onscroll: () => this.#drawRows() }, this.rows);
    this.element = el("aside.queue", el(".tabs", this.tabs), el(".filters", this.text, this.state), this.scroller);
    new ResizeObserver(() => this.#drawRows()).observe(this.scroller);
  }

  #isIn(each, group) {
    return group === "Flagged" ? this.#warning(each) : group === "All" || each.tier === group;
  }

  #warning(each) {
    const ein = this.verdicts.holding(each.key)?.ein ?? (each.tier === "YES" && each.candidates[0]?.ein);
    return warningOf(this.review.organizations[ein] ?? {});
  }

  filter() {
    const words = this.text.value.toLowerCase().split(/\s+/).filter(Boolean);
    const state = this.state.value;
    this.shown = this.review.cases.filter(
      (each) =>
        this.#isIn(each, this.group) &&
        words.every((word) => each.key.includes(word) || each.rows.includes(Number(word))) &&
        (state === "Any" || Boolean(this.verdicts.holding(each.key)) === (state === "Decided")),
    );
    for (const tab of this.tabs) {
      const n = this.review.cases.filter((each) => this.#isIn(each, tab.value)).length;
      fill(tab, el("b", count(n)), tab.value).ariaPressed = tab.value === this.group;
      tab.hidden = tab.value === "Flagged" && !n && this.group !== "Flagged";
    }
    this.rows.style.height = `${this.shown.length * ROW_HEIGHT}px`;
    this.#drawRows();
  }

  // The next case shown after `from`, or before it. `from` itself may have been filtered out.
  beside(from, step) {
    if (!from) return this.shown.at(step > 0 ? 0 : -1);
    const isPast = (each) => step * (each.rows[0] - from.rows[0]) > 0;
    return step > 0 ? this.shown.find(isPast) : this.shown.findLast(isPast);
  }

  nextUndecided(from) {
    const open = this.shown.filter((each) => !this.verdicts.holding(each.key));
    return open.find((each) => each.rows[0] > (from?.rows[0] ?? 0)) ?? open[0];
  }

  point(current) {
    this.current = current;
    const top = Math.max(this.shown.indexOf(current), 0) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.scroller;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight) this.scroller.scrollTop = top - clientHeight / 3;
    this.#drawRows();
  }

  #drawRows() {
    const first = Math.floor(this.scroller.scrollTop / ROW_HEIGHT);
    const inSight = this.shown.slice(first, first + Math.ceil(this.scroller.clientHeight / ROW_HEIGHT) + 1);
    this.rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
    fill(this.rows, inSight.map((each) => this.#row(each)));
  }

  #row(each) {
    const ein = this.verdicts.holding(each.key)?.ein;
    const warning = this.group === "Flagged" && pill("warning", this.#warning(each));
    const mark = warning || (ein ? pill("decided", ein === NONE ? "✓ none" : "✓ picked") : pill(each.tier, each.tier));
    const where = addressOf(each.query) || (each.rows.length > 1 ? plural(each.rows.length, "row") : `Row ${each.rows[0]}`);
    const row = button(".row", () => this.onPick(each), el("span", each.query.name ?? each.query.ein ?? "(no name)"), mark, el("span.quiet", where));
    row.style.height = `${ROW_HEIGHT}px`;
    return Object.assign(row, { ariaCurrent: each === this.current, tabIndex: -1 });
  }
}
