// What a reviewer knows of a payee beyond its match.
import { ask, el, say, select } from "#web/common/dom.js";
import { bareEin, joined, messageOf, typedEin } from "#web/common/words.js";
import { NONE } from "#web/review/verdicts.js";

/** @type {Record<string, string>} */
const KINDS = {
  government: "a government, a public school or a tribe",
  church: "a church",
  sponsor: "a project with a fiscal sponsor",
};

/** @param {Remarks} remarks */
export const inWords = ({ kind, note, look_again, not_sanctioned }) =>
  joined([
    kind && `Recorded as ${KINDS[kind]}`,
    not_sanctioned && `Not SDN ${not_sanctioned}`,
    look_again && `Look again on ${look_again}`,
    note,
  ]);

/**
 * Resolves to a verdict's EIN and remarks, or to nothing if she cancels.
 * @param {string} name @param {string} ein @param {Remarks} before @param {string} einPattern
 * @param {Promise<string | null>} [sanction]
 * @returns {Promise<[string, Remarks] | undefined>}
 */
export async function askRemarks(name, ein, before, einPattern, sanction) {
  const kind = select({}, [["", "a nonprofit"], ...Object.entries(KINDS)], before.kind);
  const typed = el("input", { value: ein === NONE ? "" : bareEin(ein), placeholder: "12-3456789" });
  const note = el("input", { value: before.note ?? "", maxLength: 500 });
  const day = el("input", { type: "date", value: before.look_again ?? "", max: "9999-12-31" });
  const parties = el("input", { value: before.not_sanctioned ?? "", pattern: "[0-9, ]*", inputMode: "numeric" });
  const einLabel = el("span.quiet");
  function validate() {
    const isProject = kind.value === "sponsor";
    einLabel.textContent = isProject ? "Its sponsor's EIN" : "Its EIN, even one that the IRS does not list";
    typed.required = isProject;
    typed.setCustomValidity(!typed.value.trim() || typedEin(typed.value, einPattern) ? "" : "An EIN has nine digits.");
  }
  kind.oninput = typed.oninput = validate;
  validate();
  /** @param {string | HTMLElement} label @param {HTMLElement} control */
  const field = (label, control) => el("label.field", el("span.quiet", label), control);
  const alarm = el("p.alarm", { role: "status", hidden: true });
  sanction?.then(
    (hit) => say(alarm, hit && `Possible match on the sanctions list: ${hit}.`),
    (error) => say(alarm, `The sanctions list could not be checked. ${messageOf(error)}`),
  );
  const fields = [
    field("It is", kind),
    field(einLabel, typed),
    field("Note", note),
    field("Look again on", day),
    alarm,
    field("If it is only like a party on the sanctions list, that party's SDN number", parties),
  ];
  if (!(await ask(name, fields, "Record"))) return;
  const remarks = {
    kind: kind.value,
    note: note.value.trim(),
    look_again: day.value,
    not_sanctioned: parties.value.trim(),
  };
  return [typedEin(typed.value, einPattern) ?? NONE, remarks];
}
