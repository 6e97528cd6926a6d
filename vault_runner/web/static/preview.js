// The editor's preview, which follows what is typed.

import { readForm } from "./forms.js";
import { callout, pause, send } from "./live.js";

const DELAY_MS = 200;
let previews = 0;

export async function preview(form) {
  const mine = ++previews;
  await pause(DELAY_MS);
  if (mine !== previews) return;
  let shown = document.createElement("div");
  try {
    shown.innerHTML = await send("POST", form.dataset.preview, readForm(form));
  } catch (error) {
    const [key, text] = Object.entries(error.fields ?? {})[0] ?? [];
    const isBlank = /^schedule/.test(key) && text === "is needed";
    shown = callout(isBlank ? { message: "Say when it runs, and its next runs show here." } : error);
    if (!isBlank) shown.dataset.error = error.message;
  }
  if (mine === previews) document.getElementById("preview").replaceChildren(shown);
  if (mine === previews && !shown.matches(".callout")) forecast(form);
}

// Learning takes seconds, so one request is made at a time, and only when its answer may differ.
async function forecast(form) {
  const place = document.getElementById("forecast");
  const typed = readForm(form);
  const { schedule, watch, forEach, projects, agentName, promptFile } = typed;
  const asked = JSON.stringify([typed.form, schedule, watch, forEach, projects, agentName, promptFile, !typed.prompt]);
  const hasForm = typed.form || "hasForm" in place.dataset;
  if (place.ariaBusy || place.dataset.asked === asked) return;
  place.dataset.asked = asked;
  if (!hasForm) return place.replaceChildren();
  place.ariaBusy = "true";
  place.innerHTML = '<p class="muted">Testing it on your notes…</p>';
  try {
    place.innerHTML = await send("POST", place.dataset.address, typed);
  } catch (error) {
    place.replaceChildren(callout(error));
  }
  place.ariaBusy = null;
  forecast(form);
}

// What is now said at the field need not be said below it too.
export function withdrawPreviewOf(error) {
  const shown = document.querySelector("#preview > [data-error]");
  previews += 1;
  if (shown?.dataset.error === error.message) shown.remove();
}
