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
}

// What is now said at the field need not be said below it too.
export function withdrawPreviewOf(error) {
  const shown = document.querySelector("#preview > [data-error]");
  previews += 1;
  if (shown?.dataset.error === error.message) shown.remove();
}
