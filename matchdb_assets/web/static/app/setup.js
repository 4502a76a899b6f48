// The data: getting it for the first time, how old it is, and bringing it up to date.
import { ageInWords, commandInWords, dateInWords, isDue } from "#web/app/age.js";
import { pause, read, readPatiently, send } from "#web/app/server.js";
import { stateChooser } from "#web/app/states.js";
import { button, el, fill, problemNote, prose, say } from "#web/common/dom.js";
import { store, stored } from "#web/common/storage.js";
import { joined, messageOf } from "#web/common/words.js";

/** @import { Child } from "#web/common/dom.js" */

const RUN = "/api/setup/run";
const POLL_MS = 400;
// The server forgets the states of a first run that fails.
const CHOSEN = "matchdb states";
// Set while a run is watched, so that its ending is told once and not for ever.
const WATCHED = "matchdb setup watched";

/** @param {HTMLElement} main @param {string} title @param {Child} lead @param {Child[]} body */
function show(main, title, lead, ...body) {
  const heading = el("h1", { tabIndex: -1 }, title);
  document.title = `${title} · matchdb`;
  fill(main, el(".page.narrow-page", el("header", heading, el("p.lead", lead)), el(".setup", body)));
  heading.focus();
}

/** @param {HTMLElement} lines */
const details = (lines) => el("details", el("summary.quiet", "Details"), lines);

/** @param {HTMLElement} main @param {AboutServer | null} about @param {Run | null} run */
async function watch(main, about, run) {
  const bar = el("progress", { ariaLabel: "Progress", max: 100, value: 0 });
  const [words, detail, lines, problem] = [el("p", { role: "status" }), el("p.quiet"), el("pre"), problemNote()];
  const stop = button(".small", stopRun, "Stop");
  async function stopRun() {
    fill(stop, "Stopping…").disabled = true;
    await send(RUN, { method: "DELETE" }).catch((error) => say(problem, messageOf(error)));
  }
  const meanwhile = about ? "Until it ends, the app answers from the data that it has." : "Keep the computer awake.";
  show(
    main,
    about ? "Updating" : "Setting up",
    `You may leave this page: the work goes on while matchdb serve runs. ${meanwhile}`,
    problem,
    el("section.panel", words, bar, el(".actions.apart", detail, stop)),
    details(lines),
  );
  store("sessionStorage", WATCHED, true);
  while (run?.stage === "running") {
    // A screen reader would say the same words again.
    if (words.textContent !== run.words) words.textContent = run.words;
    bar.value = Math.max(bar.value, Math.floor(100 * run.share));
    detail.textContent = joined([`${bar.value}%`, run.detail]);
    lines.textContent = run.lines.join("\n");
    await pause(POLL_MS);
    run = await readPatiently(RUN, (why) => say(problem, why));
    say(problem, null);
  }
  // All that the page says of the release may have changed.
  location.replace("/setup");
}

/** @param {HTMLElement} main @param {AboutServer | null} about @param {SetupState} state */
function form(main, about, { folder, mirror, names, states, run }) {
  /** @type {string[]} */
  const ticked = about || states.length ? states : (stored("sessionStorage", CHOSEN) ?? []);
  const chooser = stateChooser(
    names,
    ticked.filter((code) => code in names),
    Boolean(about),
  );
  const canChoose = !about || states.length > 0;
  const isAgain = run?.stage === "failed" || run?.stage === "stopped";
  const start = el("button", isAgain ? "Try again" : about ? "Update now" : "Set up");
  start.classList.toggle("primary", !about || isAgain || isDue(about.freshness));
  const problem = problemNote();
  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    const chosen = chooser.chosen();
    if (!chosen.length) return say(problem, "Choose at least one state, or the whole nation.");
    store("sessionStorage", CHOSEN, chosen);
    start.disabled = true;
    try {
      await watch(main, about, await read(RUN, { method: "POST", json: canChoose ? { states: chosen } : {} }));
    } catch (error) {
      say(problem, prose(messageOf(error)));
      start.disabled = false;
    }
  }
  const source = mirror ? ["your mirror, ", el("code", mirror), ","] : "the IRS and the Treasury";
  return el(
    "form",
    { onsubmit },
    canChoose && el(".panel", about ? el("details", el("summary", "Add states"), chooser.element) : chooser.element),
    el(".go", problem, el(".actions", start)),
    el("p.quiet", "The files come from ", source, " and are kept in ", el("code", folder), "."),
  );
}

/** How the last run ended, where that was not wholly well. @param {Run | null} run */
function trouble(run) {
  if (run?.stage === "stopped") return el("p.caution", { role: "status" }, "Stopped. The next try carries on.");
  if (run?.stage === "failed")
    return [problemNote(prose(run.words)), run.lines.length > 0 && details(el("pre", run.lines.join("\n")))];
  return run?.skipped.map((why) => el("p.caution", prose(why)));
}

/** @param {Freshness} freshness */
function files({ files, lacking }) {
  const dates = [...Object.entries(files), ...lacking.map((name) => [name, "Not here"])];
  const lines = dates.map(([name, date]) => el("li", el("p", name), el("p.quiet", dateInWords(date))));
  return el("section.panel", el("h2", "Files"), el("ul.lines", lines));
}

/** @param {HTMLElement} main @param {AboutServer | null} about */
export async function draw(main, about) {
  const command = about && commandInWords(about);
  if (about && command)
    return show(main, "The data", [ageInWords(about.freshness), " ", about.coverage, command], files(about.freshness));
  /** @type {SetupState} */
  const state = await read("/api/setup");
  const { run } = state;
  if (run?.stage === "running") return watch(main, about, run);
  const hasJustEnded = stored("sessionStorage", WATCHED) && run?.stage === "done";
  store("sessionStorage", WATCHED, false);
  if (!about) {
    const lead =
      "There is no data here yet. matchdb downloads the public lists of nonprofits, and builds its database from them.";
    return show(main, "Set up matchdb", lead, trouble(run), form(main, about, state));
  }
  const ending = run?.is_new
    ? "The data is ready"
    : run?.skipped.length
      ? "Nothing has changed"
      : "There is nothing newer";
  show(
    main,
    hasJustEnded ? ending : "The data",
    [ageInWords(about.freshness), " ", about.coverage],
    trouble(run),
    hasJustEnded &&
      el(
        ".actions",
        el("a.button.primary", { href: "/" }, "Start searching"),
        el("a.button", { href: "/lists" }, "Check a list"),
      ),
    form(main, about, state),
    files(about.freshness),
  );
}
