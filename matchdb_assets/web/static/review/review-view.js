// The review, served or offline. One case is in view at a time, and every key acts on that one.
import { ask, blank, button, el, fill, kbd, tell } from "#web/common/dom.js";
import { store, stored } from "#web/common/storage.js";
import { bareEin, count, joined, maybesDecided, plural } from "#web/common/words.js";
import { CaseView } from "#web/review/case-view.js";
import { Queue } from "#web/review/queue.js";
import { QueueView } from "#web/review/queue-view.js";
import { CLEARED, NONE } from "#web/review/verdicts.js";

/** @import { Child } from "#web/common/dom.js" */
/** @import { Verdicts } from "#web/review/verdicts.js" */

/** @type {Record<string, number>} */
const MOVES = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };
const REVIEWER = "matchdb reviewer";
const ACTS = `matchdb acts ${location.pathname}`;

/**
 * What differs between the web app and the offline page.
 * @typedef {object} Host
 * @property {Child} actions the header's buttons
 * @property {() => void} save
 * @property {[string, string]} lastStep a sentence and a button's label, for when all is decided
 * @property {string} einPattern
 * @property {(text: string) => Promise<Card[]>} [search] where a server can be asked
 * @property {(query: Query, ein: string | null) => Promise<string | null>} [sanction] what on the sanctions list a row is like
 * @property {(ein: string) => string} [link] the address of an organization's page
 */

export class ReviewView {
  /** @type {Case | undefined} */
  current;
  /** @type {CaseView | undefined} */
  view;
  #status = el("span.saving", { id: "saved", role: "status" });

  /** @param {HTMLElement} root @param {Review} review @param {Verdicts} verdicts @param {Host} host */
  constructor(root, review, verdicts, host) {
    this.review = review;
    this.verdicts = verdicts;
    this.host = host;
    // A tab remembers who is using it and what they did, so a reload forgets neither.
    /** @type {KeyedVerdict[]} */
    const acts = stored("sessionStorage", ACTS) ?? [];
    this.acts = acts.filter((act) => verdicts.keys.has(act.key));
    /** @type {string} */
    this.reviewer = stored("sessionStorage", REVIEWER) ?? "";
    this.queue = new Queue(review, verdicts);
    this.queueView = new QueueView(this.queue, this.go.bind(this), this.#choose.bind(this));
    this.stage = el(".stage");
    this.progress = el("span", { id: "progress" });
    this.bar = el("progress", { ariaLabel: "MAYBE rows decided" });
    this.disputes = button(".link.disputes", () => this.#choose({ group: "Disputed" }));
    this.who = button(".link", () => this.#askName());
    this.lastAct = el("span.last.quiet", { role: "status" });
    this.undoButton = button("", () => this.undo(), "Undo", kbd("U"));
    const about = joined([
      plural(review.n_rows, "row"),
      review.n_left_out > 0 && `${count(review.n_left_out)} YES and NO rows are past this page's limit`,
      review.reference,
    ]);
    const release = el("p.quiet", el("span.wide", `${about} · `), `Release ${review.build}`);
    const lacking = review.not_checked?.length && el("p.lacking", `Not checked: ${review.not_checked.join(", ")}`);
    /** @type {HTMLElement} */
    this.element = el(
      ".review",
      el("header", el(".title", el("h1", review.title), release), el(".actions", host.actions)),
      lacking,
      el(".standing", this.bar, this.progress, this.disputes, this.#status, this.who),
      el(".panes", this.queueView.element, this.stage),
      el(
        "footer",
        button(".narrow", () => this.element.classList.toggle("listing"), "Rows"),
        this.lastAct,
        this.undoButton,
        button(
          "",
          () => this.step(-1),
          el("span.wide", "Previous"),
          el("span.narrow", { ariaLabel: "Previous" }, "←"),
          kbd("K"),
        ),
        button(
          "",
          () => this.step(1),
          el("span.wide", "Next"),
          el("span.narrow", { ariaLabel: "Next" }, "→"),
          kbd("J"),
        ),
        button("", () => this.skip(), "Next undecided", kbd("D")),
      ),
    );
    document.title = `Review of ${review.title} · matchdb`;
    fill(root, this.element);
    this.#refresh();
    const row = Number(location.hash.replace("#row-", ""));
    this.go(review.cases.find((each) => each.rows.includes(row)) ?? this.queue.nextUndecided());
    verdicts.addEventListener("change", () => this.#refresh());
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Says whether the verdicts are safe. @param {Child} words @param {boolean} isPending */
  showStatus(words, isPending) {
    fill(this.#status, words).classList.toggle("pending", isPending);
  }

  /** @param {Case | undefined} subject */
  go(subject) {
    this.element.classList.remove("listing");
    this.#show(subject);
    this.view?.heading.focus();
  }

  /** @param {number} step */
  step(step) {
    this.go(this.queue.beside(this.current, step) ?? this.current);
  }

  skip() {
    this.go(this.queue.nextUndecided(this.current));
  }

  /**
   * For a typed EIN, `isOnRecord` is a promise. The verdict stands meanwhile, so leaving loses nothing.
   * @param {Case} subject @param {string} ein @param {Promise<boolean>} [isOnRecord] @param {Remarks} [remarks]
   */
  async decide(subject, ein, isOnRecord, remarks) {
    if (!this.reviewer && !(await this.#askName())) return;
    const wasDecided = this.verdicts.holding(subject.key);
    const act = this.verdicts.decide(subject, ein, this.reviewer, remarks);
    this.#remember([...this.acts, act]);
    if (isOnRecord && !(await isOnRecord)) {
      this.#takeBack(act);
      return tell(
        `Nothing is on record for ${bareEin(ein)}`,
        el("p", `So row ${subject.rows[0]} is as it was. Check the EIN. If it is right, use Record.`),
      );
    }
    const words =
      { [NONE]: "no match", [CLEARED]: "cleared" }[ein] ?? this.review.organizations[ein]?.name ?? bareEin(ein);
    this.lastAct.textContent = `Row ${subject.rows[0]}: ${words}`;
    if (subject !== this.current) return;
    const next = this.queue.nextUndecided(subject);
    this.go(ein === CLEARED || (wasDecided && !next) ? subject : next);
  }

  undo() {
    const act = this.acts.at(-1);
    const subject = this.review.cases.find((each) => each.key === act?.key);
    if (!act || !subject) return;
    this.#takeBack(act);
    this.lastAct.textContent = `Row ${subject.rows[0]}: undone`;
    this.go(subject);
  }

  /** @param {KeyedVerdict} act */
  #takeBack(act) {
    this.#remember(this.acts.filter((each) => each !== act));
    this.verdicts.undo(act);
  }

  /** @param {KeyedVerdict[]} acts */
  #remember(acts) {
    this.acts = acts;
    store("sessionStorage", ACTS, acts.slice(-200));
    this.undoButton.disabled = !acts.length;
  }

  async #askName() {
    const value = this.reviewer || (stored("localStorage", REVIEWER) ?? "");
    const input = el("input", {
      value,
      required: true,
      pattern: ".*\\S.*",
      maxLength: 80,
      ariaLabel: "Your name",
      placeholder: "Your name",
    });
    const answer = ask(
      "Who is reviewing?",
      [el("p.quiet", "Each verdict records who made it, and the output says so."), input],
      "Continue",
    );
    input.select();
    if (!(await answer)) return false;
    // What was done under another name is not this reviewer's to undo.
    if (this.reviewer !== input.value.trim()) this.#remember([]);
    this.reviewer = input.value.trim();
    store("sessionStorage", REVIEWER, this.reviewer);
    store("localStorage", REVIEWER, this.reviewer);
    this.#refresh();
    return true;
  }

  /** @param {Case | undefined} subject */
  #show(subject) {
    this.current = subject;
    this.view =
      subject &&
      new CaseView(subject, this.review, this.verdicts, this.host, (...verdict) => this.decide(subject, ...verdict));
    fill(this.stage, this.view?.element ?? this.#ending());
    this.queueView.point(subject);
  }

  #ending() {
    if (this.queue.nextUndecided())
      return blank(
        "Some rows are undecided",
        button("", () => this.skip(), "Next undecided"),
      );
    if (!this.queue.shown.length && this.queue.state !== "Undecided") {
      return blank("No row fits these filters", el("p", "Choose another group, or clear the filter."));
    }
    const [sentence, action] = this.host.lastStep;
    return blank(
      "These rows are all decided",
      el("p", sentence),
      button(".primary", () => this.host.save(), action),
    );
  }

  /** @param {Partial<Queue>} choice */
  #choose(choice) {
    Object.assign(this.queue, choice).filter();
    this.queueView.draw();
    this.#show(this.queue.numbered ?? this.queue.nextUndecided() ?? this.queue.shown[0]);
  }

  #refresh() {
    const maybes = this.review.cases.filter((each) => each.tier === "MAYBE");
    const nDecided = maybes.filter((each) => this.verdicts.holding(each.key)).length;
    Object.assign(this.bar, { max: maybes.length || 1, value: maybes.length ? nDecided : 1 });
    this.progress.textContent = maybes.length ? maybesDecided(nDecided, maybes.length) : "No row is a MAYBE";
    const nDisputed = this.review.cases.filter((each) => this.verdicts.isDisputed(each)).length;
    Object.assign(this.disputes, { textContent: `${count(nDisputed)} disputed`, hidden: !nDisputed });
    this.who.textContent = this.reviewer ? `Reviewing as ${this.reviewer}` : "Give your name";
    this.undoButton.disabled = !this.acts.length;
    this.queue.filter();
    this.queueView.draw();
    if (this.view) this.view.refresh();
    else fill(this.stage, this.#ending());
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const key = event.key.toLowerCase();
    // A held key would go on to press whatever has the focus next.
    if (event.repeat && key === "enter") event.preventDefault();
    if (event.ctrlKey || event.metaKey || event.altKey || !this.element.isConnected || document.querySelector("dialog"))
      return;
    if (event.target instanceof Element && event.target.matches("input, select")) {
      if (key === "escape" || (key === "enter" && event.target === this.queueView.text)) this.go(this.current);
      return;
    }
    const action = key in MOVES ? () => this.step(MOVES[key]) : this.#actions()[key];
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || key in MOVES) action();
  }

  /** What each key does now. @returns {Record<string, (() => unknown) | undefined>} */
  #actions() {
    const { current, view } = this;
    const always = {
      d: () => this.skip(),
      u: () => this.undo(),
      s: () => this.host.save(),
      f: () => this.queueView.text.focus(),
    };
    if (!current || !view?.heading.offsetParent) return always;
    return {
      ...always,
      ...Object.fromEntries(view.numbered.map((ein, place) => [place + 1, () => this.decide(current, ein)])),
      n: () => this.decide(current, NONE),
      c: this.verdicts.holding(current.key) && (() => this.decide(current, CLEARED)),
      e: () => view.input.focus(),
      r: () => view.record(),
      escape: () => this.go(current),
    };
  }
}
