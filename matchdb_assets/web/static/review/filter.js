// Finding the cases that a reviewer's words or row number mean.
import { joined } from "#web/common/words.js";

/** Text without the case, accents and marks that nobody types alike. @param {string} text */
const folded = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\s]/gu, "");

/** Each key that is typed reads every case again. @type {WeakMap<Case, string>} */
const texts = new WeakMap();

/** @param {Case} subject */
function textOf(subject) {
  const { query } = subject;
  const text =
    texts.get(subject) ?? folded(joined([...Object.values(query), query.zip?.padStart(5, "0"), subject.row_kind], " "));
  texts.set(subject, text);
  return text;
}

/**
 * A row's number finds that row, which is `numbered`, and others only where it is a whole word of theirs.
 * @param {Case[]} cases @param {string} text @returns {{ fitting: Case[], numbered?: Case }}
 */
export function filtered(cases, text) {
  const [, label, number] = /^\s*(rows?|#)?\s*([1-9]\d*)\s*$/i.exec(text) ?? [];
  const numbered = number && cases.find((each) => each.rows.includes(Number(number)));
  if (numbered) {
    const fitting = cases.filter((each) => each === numbered || (!label && textOf(each).split(/\s/).includes(number)));
    return { fitting, numbered };
  }
  const words = folded(text.replace(/[-/,]/g, " ")).split(/\s+/).filter(Boolean);
  return { fitting: cases.filter((each) => words.every((word) => textOf(each).includes(word))) };
}
