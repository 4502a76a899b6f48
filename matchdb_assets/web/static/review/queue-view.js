// The cases of a review in a column, with filters. Only those in sight have elements.
import { button, el, fill, pill } from "#web/common/dom.js";
import { addressOf, count, firstRows, joined, nameOf } from "#web/common/words.js";
import { NONE } from "#web/review/verdicts.js";

/** @import { Queue } from "#web/review/queue.js" */

const ROW_HEIGHT = 58;
const ROW_NUMBERS = 3;
const HINTS = {
  MAYBE: "Rows that need a person's eye",
  YES: "Rows that were matched",
  NO: "Rows that nothing on record fits",
  Flagged: "Matched to an organization that is revoked, no longer listed, not deductible or of unknown status",
  Disputed: "Another reviewer, or another list, says otherwise",
  All: "Every row",
};
const ONLY_IF_ANY = ["Flagged", "Disputed"];

export class QueueView {
  /** @type {Case | undefined} */
  #current;
  #rows = el(".rows");
  #scroller = el(".scroller", { onscroll: () => this.#drawRows() }, this.#rows);

  /**
   * @param {Queue} queue
   * @param {(subject: Case) => void} onPick gets a case that was clicked
   * @param {(choice: { group?: string, text?: string, state?: string }) => void} onChoice gets a changed filter
   */
  constructor(queue, onPick, onChoice) {
    this.queue = queue;
    this.onPick = onPick;
    this.tabs = Object.entries(HINTS).map(([group, title]) =>
      el("button", { type: "button", value: group, title, onclick: () => onChoice({ group }) }),
    );
    this.text = el("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
    this.text.oninput = () => onChoice({ text: this.text.value });
    const options = ["Any", "Undecided", "Decided"].map((each) => el("option", each));
    const state = el("select", { ariaLabel: "Show decided or undecided rows" }, options);
    state.onchange = () => onChoice({ state: state.value });
    this.element = el("aside.queue", el(".tabs", this.tabs), el(".filters", this.text, state), this.#scroller);
    new ResizeObserver(() => this.#drawRows()).observe(this.#scroller);
  }

  draw() {
    for (const tab of this.tabs) {
      const [n, isShown] = [this.queue.count(tab.value), tab.value === this.queue.shownGroup];
      fill(tab, el("b", count(n)), tab.value).ariaPressed = String(isShown);
      tab.hidden = ONLY_IF_ANY.includes(tab.value) && !n && !isShown;
    }
    this.#rows.style.height = `${this.queue.shown.length * ROW_HEIGHT}px`;
    this.#drawRows();
  }

  /** @param {Case | undefined} current */
  point(current) {
    this.#current = current;
    const top = (current ? Math.max(this.queue.shown.indexOf(current), 0) : 0) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.#scroller;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight)
      this.#scroller.scrollTop = top - clientHeight / 3;
    this.#drawRows();
  }

  #drawRows() {
    const first = Math.floor(this.#scroller.scrollTop / ROW_HEIGHT);
    const inSight = this.queue.shown.slice(first, first + Math.ceil(this.#scroller.clientHeight / ROW_HEIGHT) + 1);
    this.#rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
    const rows = inSight.map((each) => this.#row(each));
    fill(this.#rows, rows);
  }

  /** @param {Case} subject */
  #row(subject) {
    const { rows, query } = subject;
    const where = joined([firstRows(rows, ROW_NUMBERS) + (rows.length > ROW_NUMBERS ? "…" : ""), addressOf(query)]);
    const parts = [el("span", nameOf(query)), this.#mark(subject), el("span.quiet", where)];
    const row = button(".row", () => this.onPick(subject), parts);
    row.style.height = `${ROW_HEIGHT}px`;
    return Object.assign(row, { ariaCurrent: String(subject === this.#current), tabIndex: -1 });
  }

  /** @param {Case} subject */
  #mark(subject) {
    const warning = this.queue.shownGroup === "Flagged" && this.queue.warning(subject);
    if (warning) return pill("warning", warning);
    const ein = this.queue.verdicts.holding(subject.key)?.ein;
    if (ein) return pill("decided", ein === NONE ? "✓ none" : "✓ picked");
    return pill(subject.tier, joined([subject.tier, subject.tier === "NO" && subject.row_kind]));
  }
}
