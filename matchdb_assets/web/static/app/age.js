// How old the data is, in words.
import { el } from "#web/common/dom.js";

/** A day, or a month alone. Anything else is a version's name. @param {string} date */
export function dateInWords(date) {
  if (!/^\d{4}-\d\d(-\d\d)?$/.test(date)) return date;
  const day = date.length > 7 ? "numeric" : undefined;
  return new Date(date).toLocaleDateString("en-US", { year: "numeric", month: "long", day, timeZone: "UTC" });
}

/** Whether there is reason to look for newer data. @param {Freshness} freshness */
export const isDue = ({ is_old, confirmed_on }) => is_old && !confirmed_on;

/** @param {Freshness} freshness */
export function ageInWords({ date, is_old, confirmed_on }) {
  if (!date) return "This release has no master file of the IRS.";
  const age = `The IRS's data here is from ${dateInWords(date)}`;
  if (!is_old) return `${age}.`;
  if (!confirmed_on) return `${age}, more than a month ago.`;
  return `${age}. Nothing newer was to be had on ${dateInWords(confirmed_on)}.`;
}

/** What to run, where the app cannot update. @param {AboutServer} about */
export function commandInWords({ freshness, has_lists }) {
  const command = freshness.command ?? (!has_lists && "matchdb setup");
  return (
    command && [has_lists ? " For newer data, run " : " For newer data, its owner runs ", el("code", command), "."]
  );
}

/** For the top of every page. @param {AboutServer} about */
export function ageNotice(about) {
  const { freshness } = about;
  if (!freshness.is_old) return null;
  if (!isDue(freshness)) return el("p.notice.calm", ageInWords(freshness));
  const offer = commandInWords(about) || [" ", el("a", { href: "/setup" }, "Update it")];
  return el("p.notice", ageInWords(freshness), offer);
}
