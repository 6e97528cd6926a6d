// Talking to the host, and keeping the page as the server would render it now.

import { say } from "./forms.js";
import { restoreReviews } from "./review.js";
import { settlingWhatMoves } from "./settling.js";
import { holdsTyping } from "./typed.js";

const NOTICE_MS = 8000;
const RETRY_MS = 2000;
const CALM_MS = 300;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function send(method, address, body, signal) {
  let reply;
  try {
    const headers = { "content-type": "application/json", "x-view": location.pathname };
    reply = await fetch(address, { method, headers, signal, body: JSON.stringify(body) });
  } catch {
    throw new Error("The host does not answer. Check that vault-runner serve is running.");
  }
  const isJson = reply.headers.get("content-type")?.includes("json");
  const result = await (isJson ? reply.json() : reply.text());
  if (reply.ok) return result;
  const message = isJson ? result.error : `The host answered: ${reply.statusText}.`;
  throw Object.assign(new Error(message), { fields: result.fields, html: result.html, fieldsHtml: result.fields_html });
}

export function callout(said, kind = "") {
  const shown = Object.assign(document.createElement("p"), { className: `callout ${kind}` });
  say(shown, said);
  return shown;
}

export function notice(said, kind = "", href = "") {
  const shown = document.createElement(href ? "a" : "p");
  shown.className = `notice ${kind}`;
  say(shown, said);
  if (href) shown.href = href;
  document.getElementById("notices").append(shown);
  setTimeout(() => shown.remove(), kind === "error" ? 2 * NOTICE_MS : NOTICE_MS);
}

const idOf = (node) => node.getAttribute?.("id") ?? "";
const isInUse = (node) => "keep" in node.dataset || (node.matches("form") && (node.ariaBusy || "dirty" in node.dataset));

const SET_BY_THE_SCRIPT = ["open", "aria-busy", "aria-disabled"];
const drop = (node) => holdsTyping(node) || node.remove();

// Changes only what differs, so that focus, selections, open folds and typing stay as they are.
export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (isInUse(old) || old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (SET_BY_THE_SCRIPT.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const wanted = new Set([...fresh.children].map(idOf));
  const known = new Map();
  for (const child of [...old.children].filter(idOf)) {
    if (wanted.has(idOf(child))) known.set(idOf(child), child);
    else drop(child);
  }
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    while (next && idOf(next) && !wanted.has(idOf(next))) next = next.nextSibling; // kept for its typing
    const match = idOf(child) ? known.get(idOf(child)) : next && !idOf(next) && next.nodeName === child.nodeName && next;
    // What stands before a known element is dropped, since moving the element would blur it.
    while (match && next !== match && !idOf(next)) {
      const spare = next;
      next = next.nextSibling;
      drop(spare);
    }
    if (match && match === next) next = next.nextSibling;
    else old.insertBefore(match || child, next);
    if (match) morph(match, child);
  }
  while (next) {
    const spare = next;
    next = next.nextSibling;
    drop(spare);
  }
}

let refreshes = 0;
export async function refresh() {
  const mine = ++refreshes;
  const html = await fetch(location.href).then((reply) => reply.text(), () => "");
  if (mine !== refreshes) return;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  if (!fresh.getElementById("main")) return;
  // A view whose job is gone stays while it holds typing, under the reason.
  const failure = holdsTyping(document.body) && fresh.getElementById("failure");
  if (failure) fresh.getElementById("problems").append(failure);
  settlingWhatMoves(() => {
    for (const id of failure ? ["problems"] : ["nav", "main"]) morph(document.getElementById(id), fresh.getElementById(id));
    restoreReviews();
  });
}

// A hidden tab holds no connection, since a browser allows only six to one server.
export async function follow() {
  const offline = document.getElementById("offline");
  let { cursor } = document.body.dataset;
  let waiting;
  document.addEventListener("visibilitychange", () => waiting?.abort());
  while (cursor) {
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    }
    waiting = new AbortController();
    try {
      const seconds = offline.hidden ? 25 : 0;
      const changes = await send("GET", `/api/changes?after=${cursor}&seconds=${seconds}`, undefined, waiting.signal);
      offline.hidden = true;
      if (changes.cursor !== cursor && !("still" in document.body.dataset)) await refresh();
      cursor = changes.cursor;
      for (const run of changes.ended.slice(-5)) {
        const isOk = run.status === "ok";
        const [end, tone] = run.aftermath === "stopped" ? ["was stopped", ""] : isOk ? ["finished", "ok"] : ["failed", "error"];
        notice({ message: `${run.title} ${end}. ${run.summary}` }, tone, `/runs/${run.id}`);
      }
      await pause(CALM_MS);
    } catch (error) {
      if (waiting.signal.aborted) continue;
      await pause(RETRY_MS);
      offline.textContent = error.message;
      offline.hidden = false;
    }
  }
}
