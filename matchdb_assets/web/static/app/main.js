// Each address is a page of its own, drawn here from the server's JSON.
import { ageNotice } from "#web/app/age.js";
import { read, statusOf } from "#web/app/server.js";
import { blank, button, el, fill, inPage, say } from "#web/common/dom.js";
import { messageOf } from "#web/common/words.js";

const [, section, id, part] = location.pathname.split("/");
const main = inPage("#main");
/** @param {string} path */
const link = (path) => inPage(`.top a[href="${path}"]:not(.brand)`);

function screen() {
  if (section === "organizations" && id)
    return part ? import("#web/app/grants.js") : import("#web/app/organization.js");
  if (section === "setup") return import("#web/app/setup.js");
  if (section === "funders") return import("#web/app/funders.js");
  if (section === "people") return import("#web/app/people.js");
  if (section === "families") return import("#web/app/family.js");
  if (section === "lists") return id ? import("#web/app/list.js") : import("#web/app/lists.js");
  return section === "docs" ? import("#web/app/docs.js") : import("#web/app/search.js");
}

/** @param {AboutServer} about @param {Awaited<ReturnType<typeof screen>>["draw"]} draw */
async function drawWithData(about, draw) {
  link("/lists").hidden = !about.has_lists;
  say(link("/setup"), `Release ${about.build}`);
  const sample = "This release is a generated sample. No organization in it is real.";
  const notice = about.is_sample ? el("p.notice", sample) : section !== "setup" && ageNotice(about);
  if (notice) inPage(".top").after(el("aside", { ariaLabel: "About the data" }, notice));
  if (section === "lists" && !about.has_lists)
    fill(main, blank("This server keeps no lists", el("p", "It serves public data only.")));
  else await draw(main, about, id);
}

link(["organizations", "families"].includes(section) ? "/" : `/${section}`).ariaCurrent = "page";
try {
  const [about, { draw }] = await Promise.all([read("/api/about"), screen()]);
  if (about) await drawWithData(about, draw);
  else {
    for (const each of document.querySelectorAll(".top a:not(.brand)")) each.toggleAttribute("hidden", true);
    await (await import("#web/app/setup.js")).draw(main, null);
  }
} catch (error) {
  const isAbsent = [400, 404].includes(statusOf(error));
  const back =
    section === "lists" ? el("a.button", { href: "/lists" }, "Your lists") : el("a.button", { href: "/" }, "Search");
  const action = isAbsent ? back : button("", () => location.reload(), "Try again");
  fill(
    main,
    el(
      ".blank",
      el("h1", isAbsent ? "Nothing here" : "This page could not be shown"),
      el("p", messageOf(error)),
      action,
    ),
  );
}
