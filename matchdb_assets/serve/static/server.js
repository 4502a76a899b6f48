// Asking the server. A refusal becomes an Error whose message a person can read.
import { ask, el, stored } from "/review/dom.js";

const TOKEN = "matchdb token";
let askingForToken;

async function askForToken() {
  const input = el("input", { type: "password", required: true, pattern: "[!-~]+", ariaLabel: "Token", autocomplete: "current-password" });
  const words = stored("localStorage", TOKEN) ? "That token was refused. Try again." : "Whoever runs this server can give it to you.";
  const isGiven = await ask("This server needs its token", [el("p.quiet", words), input], "Continue");
  if (isGiven) stored("localStorage", TOKEN, input.value);
  askingForToken = null;
  return isGiven;
}

// `json` is a body to be sent as JSON. Other options are those of fetch.
export async function send(path, { json, ...options } = {}) {
  const token = stored("localStorage", TOKEN);
  const headers = { ...(token && { Authorization: `Bearer ${token}` }), ...(json && { "Content-Type": "application/json" }) };
  const response = await fetch(path, { headers, body: json && JSON.stringify(json), ...options }).catch(() => {
    throw new Error("The server does not answer. Check that matchdb serve is running.");
  });
  if (response.status === 401 && (await (askingForToken ??= askForToken()))) return send(path, { json, ...options });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server failed (${response.status}). Its log says why.`), { status: response.status });
}

export async function read(path, options) {
  const response = await send(path, options);
  return response.status === 204 ? null : response.json();
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const pageOf = (ein) => `/organizations/${ein.replace(/^EIN-/, "")}`;

// Hits in the shape that `describe` takes.
export async function search(parameters) {
  const hits = await read(`/api/search?${new URLSearchParams(parameters)}`);
  return hits.map((hit) => ({ ...hit, address: [hit.city, hit.state].filter(Boolean).join(", ") }));
}
