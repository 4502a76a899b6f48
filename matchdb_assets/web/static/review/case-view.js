// One case: what the row says, and the organizations that it may mean.
import { describe } from "#web/common/card.js";
import { button, el, fill, kbd, pill } from "#web/common/dom.js";
import {
  addressOf,
  bareEin,
  count,
  firstRows,
  joined,
  messageOf,
  moment,
  nameOf,
  typedEin,
} from "#web/common/words.js";
import { askRemarks, inWords } from "#web/review/remarks.js";
import { CLEARED, NONE } from "#web/review/verdicts.js";

/** @import { Host } from "#web/review/review-view.js" */
/** @import { Verdicts } from "#web/review/verdicts.js" */
/** @import { Child } from "#web/common/dom.js" */

const TAP_PAUSE_MS = 400;
const ROW_NUMBERS = 5;

/** @param {Verdict} verdict */
function told(verdict) {
  const { by, ein, at } = verdict;
  const act = { [NONE]: "found no match", [CLEARED]: "cleared the verdict" }[ein] ?? `picked ${bareEin(ein)}`;
  return joined([`${by || "Someone"} ${act}`, moment(at), inWords(verdict)]);
}

export class CaseView {
  #shownAt = performance.now();
  #choices = el(".choices");
  #history = el(".history", { hidden: true });
  #found = el(".choices.found", { ariaLive: "polite" });
  #none = el("div");
  #nSearches = 0;
  // The history that was last drawn.
  #drawn = "";

  /**
   * @param {Case} subject @param {Review} review @param {Verdicts} verdicts @param {Host} host
   * @param {(ein: string, isOnRecord?: Promise<boolean>, remarks?: Remarks) => void} decide
   */
  constructor(subject, review, verdicts, host, decide) {
    this.subject = subject;
    this.review = review;
    this.verdicts = verdicts;
    this.host = host;
    this.decide = decide;
    const { rows, query, tier, reason, row_kind, family_id } = subject;
    const [first] = subject.candidates;
    // A row's reason often is its first candidate's, with more added. It is then said once, there.
    if (first && reason.startsWith(first.reason)) first.reason = reason;
    const more = rows.length > ROW_NUMBERS ? ` and ${count(rows.length - ROW_NUMBERS)} more` : "";
    const label = host.search ? "Search, or type an EIN" : "Type an EIN";
    this.heading = el("h2", { tabIndex: -1 }, nameOf(query));
    this.input = el("input", {
      type: "search",
      placeholder: label,
      ariaLabel: label,
      maxLength: 200,
      oninput: () => this.#find(),
    });
    /** @param {Event} event */
    const onsubmit = async (event) => {
      event.preventDefault();
      const ein = typedEin(this.input.value, host.einPattern);
      // A server that does not answer is no reason to drop a verdict.
      if (ein) return decide(ein, host.search && this.#fetchCard(ein).catch(() => true));
      await this.#find();
      this.#found.querySelector("button")?.focus();
    };
    this.element = el(
      "section.case",
      el(
        "header",
        el(
          "p.quiet",
          pill(tier, tier),
          row_kind && [" ", pill("plain", row_kind)],
          ` ${firstRows(rows, ROW_NUMBERS)}${more} of your list`,
        ),
        this.heading,
        el(
          "p",
          joined([
            query.dba && `Also ${query.dba}`,
            addressOf(query),
            query.name && query.ein && `EIN given: ${query.ein}`,
          ]),
        ),
      ),
      el(
        ".scroller",
        this.#found,
        this.#history,
        el("p.quiet", joined([reason !== first?.reason && reason, family_id && `Family: ${family_id}`])),
        this.#choices,
      ),
      el(
        "footer",
        this.#none,
        el("form.other", { onsubmit }, kbd("E"), this.input),
        button(".record", () => this.record(), kbd("R"), "Record…"),
      ),
    );
    this.refresh();
  }

  // The EINs that the number keys pick. What was searched for takes the candidates' place.
  get numbered() {
    if (this.#choices.hidden) return [...this.#found.querySelectorAll("button")].map((choice) => choice.value);
    return this.subject.candidates.map((each) => each.ein);
  }

  async record() {
    const { subject, verdicts } = this;
    const before = verdicts.holding(subject.key) ?? {};
    const ein = verdicts.outcome(subject) ?? NONE;
    const sanction = this.host.sanction?.(subject.query, ein === NONE ? null : ein);
    const answer = await askRemarks(nameOf(subject.query), ein, before, this.host.einPattern, sanction);
    if (answer) this.decide(answer[0], undefined, answer[1]);
  }

  // Draws what depends on the verdicts, and leaves alone what the reviewer is typing.
  refresh() {
    const { key, candidates } = this.subject;
    const history = this.verdicts.history(key);
    const state = JSON.stringify(history.map(({ ein, by, at }) => [ein, by, at]));
    if (state === this.#drawn) return;
    this.#drawn = state;
    const picked = this.verdicts.holding(key)?.ein;
    const elsewhere = (this.verdicts.elsewhere.get(key) ?? []).filter((each) => each.ein !== picked);
    const named = new Set([picked ?? NONE, ...elsewhere.map((each) => each.ein)].filter((ein) => ein !== NONE));
    for (const ein of named) if (!this.review.organizations[ein]) this.#drawWithCard(ein);
    fill(
      this.#choices,
      [...named].map((ein) => !candidates.some((each) => each.ein === ein) && this.#choice(ein, "")),
      candidates.map((each, place) => this.#choice(each.ein, String(place + 1), each)),
    );
    fill(this.#none, this.#choice(NONE, "N"));
    const lines = [
      ...history.toReversed().map((each, age) => el(age ? "p.quiet" : "p", age > 0 && "Earlier: ", told(each))),
      ...elsewhere.map((each) => el("p.elsewhere", `In ${each.list}: ${told(each)}`)),
    ];
    const clear = picked && button(".small", () => this.decide(CLEARED), "Clear", kbd("C"));
    fill(this.#history, el("div", lines), clear).hidden = !lines.length;
  }

  /** Resolves to whether the EIN is on record. @param {string} ein */
  async #fetchCard(ein) {
    const [card] = (await this.host.search?.(ein)) ?? [];
    if (card?.ein !== ein) return false;
    this.review.organizations[ein] ??= card;
    return true;
  }

  /** @param {string} ein */
  async #drawWithCard(ein) {
    if (!(await this.#fetchCard(ein).catch(() => false))) return;
    this.#drawn = "";
    this.refresh();
  }

  /** @param {string} ein @param {string} key @param {Candidate} [found] */
  #choice(ein, key, found) {
    /** @param {PointerEvent} event */
    const onclick = (event) => {
      // The second half of a double click or tap lands on the next case, which nobody has seen.
      const isTooSoon = event.pointerType === "touch" && performance.now() - this.#shownAt < TAP_PAUSE_MS;
      if (event.detail < 2 && !isTooSoon) this.decide(ein);
      else this.heading.focus();
    };
    const picked = this.verdicts.holding(this.subject.key)?.ein;
    const isPressed = picked ? picked === ein : ein !== NONE && this.verdicts.outcome(this.subject) === ein;
    const none = this.subject.candidates.length ? "None of these" : "No match";
    const body =
      ein === NONE ? el("span", none) : describe(this.review.organizations[ein] ?? { ein }, found, this.subject.query);
    if (isPressed && ein !== NONE)
      body.firstElementChild?.append(" ", picked ? pill("decided", "✓ picked") : pill("YES", "✓ matched"));
    const score = found && el("span.score", { title: "The matcher's score" }, found.score.toFixed(2));
    const link =
      ein !== NONE && this.host.link && el("a.details", { href: this.host.link(ein), target: "_blank" }, "Details");
    const choice = el(
      "button.choice",
      { type: "button", value: ein, onclick, ariaPressed: String(isPressed) },
      key ? kbd(key) : el("span"),
      body,
      score,
    );
    return el(".option", choice, link);
  }

  async #find() {
    const [text, turn] = [this.input.value.trim(), ++this.#nSearches];
    /** @param {string} words */
    const note = (words) => el("p.quiet", words);
    const ein = typedEin(text, this.host.einPattern);
    /** @type {Child} */
    let shown;
    if (text && this.host.search) {
      try {
        const cards = await this.host.search(ein ?? text);
        for (const card of cards) this.review.organizations[card.ein] ??= card;
        shown = cards.length
          ? cards.map((card, place) => this.#choice(card.ein, String(place + 1)))
          : note("Nothing on record fits that.");
      } catch (error) {
        shown = note(messageOf(error));
      }
    } else if (text) {
      shown = ein
        ? [this.#choice(ein, "1"), note("matchdb checks this EIN when it applies the verdicts.")]
        : note("An EIN has nine digits, as in 53-0196605.");
    }
    if (turn !== this.#nSearches) return;
    this.#choices.hidden = Boolean(text);
    fill(this.#found, shown).parentElement?.scrollTo(0, 0);
  }
}
