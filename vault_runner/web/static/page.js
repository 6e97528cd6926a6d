// Buttons and forms call the API, as their data attributes say:
//   data-call     the method and address       data-body  JSON to send, or to start a form from
//   data-confirm  a question to ask first      data-done  a notice for success
//   data-then     where to go next             data-into  the element that shows an HTML reply
//   data-whole    send every field, and not only those that were changed

import { clearErrors, readForm, showErrors, switchFieldsets } from "./forms.js";
import { follow, notice, refresh, send } from "./live.js";
import { buildSteps } from "./steps.js";

const PREVIEW_DELAY_MS = 200;

function confirmed(button) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = button.dataset.confirm;
  dialog.querySelector(".danger").textContent = button.textContent;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true });
  });
}

// Fills each {name} from `values`, and takes it out of them.
function filled(address, values) {
  return address.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    if (!value) throw Object.assign(new Error("Fill in the marked field."), { fields: { [name]: "is needed" } });
    delete values[name];
    return encodeURIComponent(value);
  });
}

async function perform(source, button) {
  const { call, body, done, then, into } = source.dataset;
  const form = source instanceof HTMLFormElement ? source : null;
  const target = into && document.getElementById(into);
  if (source.ariaBusy) return;
  source.ariaBusy = button.ariaBusy = "true";
  try {
    if (form) clearErrors(form);
    const [method, address] = call.split(" ");
    const values = form ? readForm(form) : body && JSON.parse(body);
    const result = await send(method, filled(address, values), values);
    if (form) delete form.dataset.dirty;
    if (then) {
      location.assign(filled(then, result));
      return;
    }
    if (target) target.innerHTML = result;
    else form?.reset();
    target?.querySelector("[autofocus]")?.focus();
    if (done) notice(done);
    form?.closest("details.add")?.removeAttribute("open");
  } catch (error) {
    if (form) showErrors(form, error);
    else notice(error.message, "error");
    if (form?.dataset.preview) withdrawPreviewOf(error);
    if (target && !form) target.replaceChildren();
  } finally {
    source.ariaBusy = button.ariaBusy = null;
  }
  await refresh();
  // The button may be gone now, and a keyboard should not have to start again from the top.
  if (document.activeElement === document.body) document.getElementById("main").focus({ preventScroll: true });
}

let previews = 0;
async function preview(form) {
  const mine = ++previews;
  await new Promise((resolve) => setTimeout(resolve, PREVIEW_DELAY_MS));
  if (mine !== previews) return;
  const shown = document.createElement("div");
  try {
    shown.innerHTML = await send("POST", form.dataset.preview, readForm(form));
  } catch (error) {
    const [key, text] = Object.entries(error.fields ?? {})[0] ?? [];
    shown.className = "callout";
    const isBlank = /^schedule/.test(key) && text === "is needed";
    shown.textContent = isBlank ? "Say when it runs, and its next runs show here." : error.message;
  }
  if (mine === previews) document.getElementById("preview").replaceChildren(shown);
}

// What is now said at the field need not be said below it too.
function withdrawPreviewOf(error) {
  const shown = document.getElementById("preview");
  previews += 1;
  if (shown.textContent === error.message) shown.replaceChildren();
}

function typeInto(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  field.focus();
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("button, a");
  if (!button) return;
  const { call, confirm, insert, choose, discard } = button.dataset;
  if (discard) document.getElementById(discard).replaceChildren();
  else if (discard === "") delete button.closest("form").dataset.dirty;
  if (choose) typeInto(button.form.elements[choose], button.textContent);
  if (insert) {
    const field = button.form.elements[insert];
    typeInto(field, `${field.value.trimEnd()} ${button.textContent} `.trimStart());
  }
  if (call && (!confirm || (await confirmed(button)))) perform(button, button);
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
  form.dataset.dirty = "";
  switchFieldsets(form);
  if (form.dataset.preview) preview(form);
});

// Enter sends a message, and Ctrl-Enter saves from inside any long field.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("textarea")) return;
  if (event.ctrlKey || event.metaKey || ("enterSends" in event.target.dataset && !event.shiftKey)) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector("form[data-guarded][data-dirty]")) event.preventDefault();
});

document.getElementById("zones")?.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
document.querySelectorAll("#steps").forEach(buildSteps);
for (const form of document.forms) switchFieldsets(form);
document.querySelectorAll("form[data-preview]").forEach(preview);
follow();
