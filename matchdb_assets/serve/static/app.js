// Each address is a page of its own, drawn here from the server's JSON.
import { blank, button, el, fill } from "/review/dom.js";
import { read } from "./server.js";

const [, section, id] = location.pathname.split("/");
const main = document.getElementById("main");
const screen = { "": "search", organizations: "organization", lists: id ? "list" : "lists", docs: "docs" }[section];
const link = (path) => document.querySelector(`.top a[href="${path}"]:not(.brand)`);

link(section === "organizations" ? "/" : `/${section}`).ariaCurrent = "page";
try {
  const [about, { draw }] = await Promise.all([read("/api/about"), import(`./${screen}.js`)]);
  link("/lists").hidden = !about.has_lists;
  document.getElementById("build").textContent = `Release ${about.build}`;
  if (about.is_sample) document.querySelector(".top").after(el("p.notice", "This release is a generated sample. No organization in it is real."));
  if (section === "lists" && !about.has_lists) fill(main, blank("This server keeps no lists", el("p", "It serves public data only.")));
  else await draw(main, about, id);
} catch (error) {
  const isAbsent = [400, 404].includes(error.status);
  const back = section === "lists" ? el("a.button", { href: "/lists" }, "Your lists") : el("a.button", { href: "/" }, "Search");
  const action = isAbsent ? back : button("", () => location.reload(), "Try again");
  fill(main, blank(isAbsent ? "Nothing here" : "This page could not be shown", el("p", error.message), action));
}
