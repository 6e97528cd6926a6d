// What clicks and keys do, and what happens as a view is opened and left.

import { perform } from "./actions.js";
import { openEditor } from "./editor.js";
import { switchFieldsets } from "./forms.js";
import { follow, refresh } from "./live.js";
import { startRecipes } from "./recipes.js";
import { restoreReviews } from "./review.js";
import { isSettling, release } from "./settling.js";
import { keepTyping, restoreTyping, spend } from "./typed.js";

function typeInto(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  field.focus();
}

// An address that ends in #name, #card or #card:name leads to that field or card.
function showTarget() {
  const [first, name] = location.hash.slice(1).split(":");
  const named = (holder, name) => holder?.querySelector(`[name="${CSS.escape(name)}"]:enabled:not([hidden])`);
  const holder = document.getElementById(first);
  const target = (name ? named(holder, name) : named(document, first)) ?? document.querySelector(`[name^="${CSS.escape(first)}."]`) ?? holder;
  if (!target?.matches("[name], details")) return;
  for (let fold = target.closest("details"); fold; fold = fold.parentNode.closest("details")) fold.open = true;
  (target.querySelector("summary") ?? target).focus();
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button, a");
  if (!button) return;
  if (isSettling(button)) return event.preventDefault();
  const { call, insert, choose, discard } = button.dataset;
  if (discard) document.getElementById(discard).replaceChildren();
  else if (discard === "") spend(button);
  if (choose) typeInto(button.form.elements[choose], button.textContent);
  if (insert) {
    const field = button.form.elements[insert];
    typeInto(field, `${field.value.trimEnd()} ${button.textContent} `.trimStart());
  }
  if (button.hash && button.href === location.href) setTimeout(showTarget);
  if (call) perform(button, button);
});

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.call) return;
  event.preventDefault();
  perform(event.target, event.submitter ?? event.target);
});

document.addEventListener("input", ({ target: { form } }) => {
  if (!form) return;
  if ("filters" in form.dataset) {
    history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
    refresh();
    return;
  }
  if (!form.dataset.review) form.dataset.dirty = ""; // a review keeps its own state, and stays up to date
  release(form);
  switchFieldsets(form);
});

// Enter sends a message, and Ctrl-Enter saves from inside any long field. A held key presses once.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  if (event.repeat && event.target.matches("button")) event.preventDefault();
  if (!event.target.matches("textarea")) return;
  if (event.ctrlKey || event.metaKey || ("enterSends" in event.target.dataset && !event.shiftKey)) {
    event.preventDefault();
    if (!event.repeat) event.target.form.requestSubmit();
  }
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector("form[data-guarded][data-dirty]:not([data-spent])")) event.preventDefault();
});
addEventListener("pagehide", keepTyping);
addEventListener("hashchange", showTarget);
// A view that the browser kept alive comes back as it was left, in the middle of an action.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && document.querySelector("[aria-busy], [data-spent]")) location.reload();
});

document.getElementById("zones")?.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
restoreTyping();
restoreReviews();
startRecipes();
for (const form of document.forms) switchFieldsets(form);
showTarget();
openEditor();
follow();
