// The review as the server hosts it: each verdict is sent at once, and the result is a download.
import { verdictsPrefix } from "#web/app/lists.js";
import { fetchWritten, pageOf, pause, read, search, send, statusOf } from "#web/app/server.js";
import { blank, button, el, fill, kbd, say, tell } from "#web/common/dom.js";
import { joined, messageOf, plural } from "#web/common/words.js";
import { ReviewView } from "#web/review/review-view.js";
import { Verdicts, verdictFile } from "#web/review/verdicts.js";

const SYNC_MS = 2000;
const SEARCH_HITS = 5;
const UNAPPLIED_SHOWN = 20;

/** A picked organization's own names are screened too. @param {Query} query @param {string | null} ein */
async function sanction(query, ein) {
  const json = ein ? [query, { ein }] : [query];
  /** @type {{ sanction: string | null }[]} */
  const rows = await read("/api/check?allow_old=true", { method: "POST", json });
  return joined([...new Set(rows.flatMap((row) => row.sanction?.split("; ")))], "; ");
}

/** @param {HTMLElement} main @param {AboutServer} about @param {ListState} list @param {string} path */
export async function drawReview(main, about, list, path) {
  /** @type {Review} */
  const review = await read(`${path}/review`);
  /** @type {[SavedVerdicts, VerdictElsewhere[]]} */
  let [known, elsewhere] = await Promise.all([read(`${path}/verdicts`), read(`${path}/elsewhere`)]);
  const verdicts = new Verdicts(verdictsPrefix(list.id), review.cases, known.verdicts);
  verdicts.elsewhere = Map.groupBy(elsewhere, (verdict) => verdict.key);
  const notice = el("p.notice", { role: "status", hidden: true });
  main.before(notice);
  /** @type {unknown} */
  let failure;
  let syncing = Promise.resolve();

  function showDeleted() {
    const offer = verdicts.all.length > 0 && [
      el("p", "Until you leave, this page still has its verdicts."),
      button("", exported, "Save the verdicts as a file"),
    ];
    fill(main, blank(`${list.name} has been deleted`, offer, el("a.button", { href: "/lists" }, "Your lists")));
  }

  function showStatus() {
    if (statusOf(failure) === 404) return showDeleted();
    const n = verdicts.unsaved.length;
    const waiting =
      n > 0 &&
      ` This browser holds ${plural(n, "change")}, and ${statusOf(failure) === 401 ? "sends them when it has the token" : "keeps trying"}.`;
    const allWell = n ? "Saving…" : verdicts.all.length > 0 && "All saved";
    view.showStatus(failure ? [messageOf(failure), waiting] : allWell, Boolean(failure));
  }

  // Sends what is new here, then takes what others have decided.
  async function exchange() {
    try {
      const unsent = verdicts.unsaved;
      if (unsent.length) {
        await send(`${path}/verdicts`, { method: "POST", body: verdictFile(known.format, unsent) });
        verdicts.handOver(unsent);
      }
      const newer = await read(`${path}/verdicts?since=${known.version}`);
      if (newer) {
        known = newer;
        verdicts.takeSaved(known.verdicts);
      }
      failure = null;
    } catch (error) {
      failure = error;
    }
    showStatus();
  }

  function sync() {
    syncing = syncing.then(exchange);
    return syncing;
  }

  /** @param {string} title @param {() => Promise<void>} action */
  const orTell = (title, action) => () => action().catch((error) => tell(title, el("p", error.message)));

  const save = orTell("The result could not be written", async () => {
    if (downloading.disabled) return;
    fill(downloading, "Preparing…", kbd("S")).disabled = true;
    try {
      await sync();
      if (failure) throw failure;
      const { unapplied, notes } = await fetchWritten(path, "output", { ...list, build: review.build });
      say(notice, notes.join(" "));
      const lines = unapplied.slice(0, UNAPPLIED_SHOWN).map((words) => el("p.quiet", words));
      if (unapplied.length) tell(`The result is without ${plural(unapplied.length, "verdict")}`, lines);
    } finally {
      fill(downloading, "Download", kbd("S")).disabled = false;
    }
  });
  const downloading = button(".wide", save, "Download", kbd("S"));

  const picker = el("input", { type: "file", accept: ".json", hidden: true });
  picker.onchange = orTell("The verdicts could not be added", async () => {
    const [body] = picker.files ?? [];
    picker.value = "";
    await send(`${path}/verdicts`, { method: "POST", body });
    await sync();
    // Only the server can tell which rows are another spelling of a verdict's.
    if (known.verdicts.every(({ key }) => verdicts.keys.has(key))) return;
    await send(`${path}/match`, { method: "POST", json: list });
    location.reload();
  });
  async function openDecisions() {
    await sync();
    location.assign("?decisions");
  }
  const exported = () => verdicts.download(known.format, `${list.name}.verdicts.json`);
  const isOld = about.build !== review.build;
  const menu = el(
    ".menu",
    { popover: "auto", onclick: () => menu.hidePopover() },
    button(".narrow", save, "Download the matches"),
    el("a.button", { href: "?columns" }, "Match again"),
    button("", () => picker.click(), "Add verdicts from a file"),
    button("", exported, "Save the verdicts as a file"),
  );

  const view = new ReviewView(main, review, verdicts, {
    actions: [
      isOld && el("a.wide.quiet", { href: "?columns" }, "Match against the current release"),
      el("button", { popoverTargetElement: menu }, "More"),
      menu,
      picker,
      downloading,
      button(".primary", openDecisions, "May we pay?"),
    ],
    save,
    lastStep: ["The result has your own columns, then each row's EIN and standing.", "Download the result"],
    search: (q) => search({ q, limit: String(SEARCH_HITS) }),
    sanction,
    link: pageOf,
    einPattern: about.ein_pattern,
  });
  verdicts.addEventListener("change", () => {
    showStatus();
    if (verdicts.unsaved.length) sync();
  });
  showStatus();
  while (![401, 404].includes(statusOf(failure))) {
    await sync();
    await pause(SYNC_MS);
  }
}
