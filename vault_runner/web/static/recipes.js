// Suggestions, a recipe's form and what it would do, recipes from files, and a draft that outlasts leaving.

import { clearErrors, readForm } from "./forms.js";
import { callout, pause, send } from "./live.js";

const DELAY_MS = 300;
const DRAFTING = "drafting";
const asked = new WeakMap();

// Of several requests for one place, the last one's reply is shown.
async function fillIn(place, address, body, delay = 0) {
  const mine = {};
  asked.set(place, mine);
  await pause(delay);
  if (asked.get(place) !== mine) return;
  const reply = await send("POST", address, body).catch((error) => error);
  if (asked.get(place) !== mine) return;
  if (reply instanceof Error) place.replaceChildren(callout(reply, "error"));
  else place.innerHTML = reply;
  delete place.dataset.loads;
}

// An element with data-loads is filled from that address, whenever it appears.
function loadNew() {
  for (const place of document.querySelectorAll("[data-loads]")) {
    if (!asked.has(place)) fillIn(place, place.dataset.loads, JSON.parse(place.dataset.body ?? "{}"));
  }
}

async function openFile(file) {
  const place = document.getElementById("imported");
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    await fillIn(place, "/recipe/form", { text });
  } catch {
    place.replaceChildren(callout({ message: `${file.name} is not UTF-8 text. Save it as that.` }, "error"));
  }
}

function replan(form) {
  clearErrors(form);
  document.getElementById("trial").replaceChildren();
  fillIn(document.getElementById("plan"), "/recipe/plan", readForm(form), DELAY_MS);
}

document.addEventListener("input", ({ target }) => {
  if (target.id === "recipe-file" && target.files[0]) openFile(target.files[0]);
  else if (target.form && "plans" in target.form.dataset && target.name !== "anyway") replan(target.form);
});

// The host goes on with a draft, and gives it to the same request when the tab comes back.
let drafting;
for (const kind of ["submit", "click"]) {
  const note = ({ target }) => {
    if (target.dataset?.call !== "POST /draft" || target.matches("form") !== (kind === "submit") || target.ariaBusy) return;
    drafting = { source: target, body: kind === "submit" ? readForm(target) : JSON.parse(target.dataset.body) };
  };
  document.addEventListener(kind, note, true);
}

addEventListener("pagehide", () => {
  if (drafting?.source.ariaBusy && drafting.source.isConnected) sessionStorage.setItem(DRAFTING, JSON.stringify(drafting.body));
});

async function resumeDraft() {
  const [place, body] = [document.getElementById("draft"), JSON.parse(sessionStorage.getItem(DRAFTING))];
  if (!place || !body) return;
  sessionStorage.removeItem(DRAFTING);
  drafting = { source: place, body };
  place.ariaBusy = "true";
  place.replaceChildren(callout({ message: "Still drafting…" }));
  await fillIn(place, "/draft", body);
  place.ariaBusy = null;
  const words = document.getElementById("words");
  if (words.value.trim() === body.words && place.querySelector(".draft")) words.form.reset();
}

export function startRecipes() {
  new MutationObserver(loadNew).observe(document.body, { childList: true, subtree: true });
  loadNew();
  resumeDraft();
  document.querySelectorAll("form[data-plans][data-dirty]").forEach(replan);
}
