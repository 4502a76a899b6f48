// Choosing the whole nation, or some states.
import { el } from "#web/common/dom.js";

const NATION = "all";

/**
 * States that `areHeld` cannot be given up. `chosen` gives the codes, or NATION alone.
 * @param {Record<string, string>} names @param {string[]} ticked @param {boolean} areHeld
 */
export function stateChooser(names, ticked, areHeld) {
  const nation = el("input", { type: "radio", name: "reach", checked: !ticked.length });
  const some = el("input", { type: "radio", name: "reach", checked: !nation.checked });
  const boxes = Object.keys(names).map((value) => {
    const checked = ticked.includes(value);
    return el("input", { type: "checkbox", value, checked, disabled: checked && areHeld });
  });
  /** @type {(input: HTMLElement, title: string, about: string) => HTMLElement} */
  const option = (input, title, about) => el("label", input, el("span", el("b", title), el("span.quiet", about)));
  const element = el(
    "fieldset",
    el("legend", "Which organizations?"),
    option(nation, "The whole nation", "About 500 MB to download. It needs 3 GB each of disk and memory."),
    option(some, "Only some states", "Quicker, but a grantee elsewhere is not found. You can add more later."),
    el(
      ".states",
      { role: "group", ariaLabel: "States" },
      boxes.map((box) => el("label", box, names[box.value])),
    ),
  );
  for (const box of boxes) box.onchange = () => some.click();
  nation.onchange = () => {
    for (const box of boxes) box.checked &&= box.disabled;
  };
  const chosen = () => (nation.checked ? [NATION] : boxes.filter((box) => box.checked).map((box) => box.value));
  return { element, chosen };
}
