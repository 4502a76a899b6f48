// The API's documentation, drawn from its OpenAPI document, with a form to try each request.
import { el, fill, joined, pill } from "/review/dom.js";
import { read } from "./server.js";

// In the document's text, `this` is code.
const prose = (text = "") => text.split("`").map((part, n) => (n % 2 ? el("code", part) : part));

export async function draw(main) {
  const { info, paths, components } = await read("/openapi.json");
  const nameOf = (schema) => schema.$ref?.split("/").at(-1);
  const options = (schema) => schema.anyOf ?? schema.oneOf;

  function typeOf(schema) {
    if (options(schema)) return joined([...new Set(options(schema).map(typeOf))], " or ");
    if (schema.items) return `list of ${typeOf(schema.items)}`;
    return nameOf(schema) ?? schema.enum?.join(" or ") ?? schema.type ?? "object";
  }

  const field = (name, schema, description, extra) =>
    el("li", el("div", el("p", el("code", name), " ", el("span.quiet", typeOf(schema))), el("p.quiet", prose(description))), extra);

  function operation(path, method, { description, parameters = [], requestBody, responses }) {
    const inputs = parameters.map(({ name, required, schema }) => el("input", { name, required, ariaLabel: name, value: schema.examples?.[0] ?? "" }));
    const taken = requestBody?.content["application/json"].schema;
    const body = taken && el("textarea", { ariaLabel: "Request body", rows: 5, spellcheck: false, value: JSON.stringify(taken.examples[0], null, 2) });
    const output = el("pre", { hidden: true, tabIndex: 0 });

    async function onsubmit(event) {
      event.preventDefault();
      const given = Object.fromEntries(inputs.filter((input) => input.value).map((input) => [input.name, input.value]));
      const query = new URLSearchParams(Object.entries(given).filter(([name]) => !path.includes(`{${name}}`)));
      const address = joined([path.replace(/{(\w+)}/, (_, name) => encodeURIComponent(given[name])), String(query)], "?");
      const answer = async () => JSON.stringify(await read(address, { method, json: body && JSON.parse(body.value) }), null, 2);
      fill(output, `${method} ${location.origin}${address}\n\n`, await answer().catch((error) => error.message)).hidden = false;
    }

    const gives = `Gives ${typeOf(responses[200].content["application/json"].schema)}.`;
    return el(
      "form.panel.operation",
      { onsubmit },
      el("h2", pill("decided", method), el("code", path)),
      el("p", prose(description)),
      el("ul.lines", parameters.map((each, n) => field(each.name, each.schema, each.description, inputs[n]))),
      body,
      el(".actions", el("button", "Send"), el("span.quiet", joined([taken && `Takes ${typeOf(taken)}.`, gives], " "))),
      output,
    );
  }

  function shape([name, { description, properties }]) {
    const fields = Object.entries(properties).map(([key, schema]) => field(key, schema, schema.description));
    return el("details.panel", el("summary", name), el("p", prose(description)), el("ul.lines", fields));
  }

  document.title = "API · matchdb";
  const refusals = "A refusal has a status of 400 or more, and a sentence in `detail`. All of this is also in ";
  fill(
    main,
    el(
      ".page.narrow-page",
      el("header", el("h1", "API"), el("p.lead", `${info.description} `, prose(refusals), el("a", { href: "/openapi.json" }, "openapi.json"), ".")),
      Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, each]) => operation(path, method.toUpperCase(), each))),
      el("h2", "Shapes"),
      Object.entries(components.schemas).map(shape),
    ),
  );
}
