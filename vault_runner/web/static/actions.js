// Buttons and forms call the API, as their data attributes say:
//   data-call     the method and address       data-body   JSON to send, or to start a form from
//   data-confirm  a question to ask first      data-done   a notice for success; {tally} is the reply's
//   data-then     where to go next             data-into   the element that shows an HTML reply
//   data-whole    send every field, and not only those that were changed
//   data-after    the ids of forms to save first, if they hold typing
//   data-reads    the id of an element whose forms a button sends as they stand, unsaved

import { clearErrors, readForm, showErrors } from "./forms.js";
import { callout, notice, pause, refresh, send } from "./live.js";
import { forgetReview, readReview } from "./review.js";
import { SETTLE_MS, settle, settleAll, settlingWhatMoves } from "./settling.js";
import { holdsTyping, sending, spend } from "./typed.js";

async function confirmed(button, question) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector(".danger").textContent = button.textContent;
  dialog.returnValue = "";
  dialog.showModal();
  settle(dialog.querySelector(".danger"));
  dialog.querySelector("form").onsubmit = settleAll;
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue;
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

function valuesOf({ body, reads }) {
  if (!reads) return body && JSON.parse(body);
  const forms = document.getElementById(reads).querySelectorAll("form[data-part]");
  return Object.fromEntries([...forms].map((form) => [form.dataset.part, readForm(form)]));
}

function showFailure(error, source, target) {
  if (source.matches("form")) showErrors(source, error);
  else if (target && !target.contains(source)) target.replaceChildren(callout(error, "error"));
  else notice(error, "error");
}

// Returns whether it succeeded. `action` is read once, since the page may change under a question.
export async function perform(source, button, action = { ...source.dataset }) {
  const form = source.matches("form") ? source : null;
  const target = document.getElementById(action.into) ?? undefined;
  if (source.ariaBusy || (action.confirm && !(await confirmed(button, action.confirm)))) return false;
  source.ariaBusy = button.ariaBusy = "true";
  const isDone = (await savedFirst(action)) && (await call(source, action, form, target));
  if (isDone && action.then) return true; // it stays busy until the next view is shown
  if (form) form.ariaBusy = null; // a busy form is not brought up to date
  await refresh();
  button.ariaBusy = null;
  if (isDone || !form) settle(button);
  // The button may be gone now, and a keyboard should not have to start again from the top.
  if (document.activeElement === document.body) (target ?? document.getElementById("main")).focus({ preventScroll: true });
  return isDone;
}

async function savedFirst({ after = "" }) {
  for (const form of after.split(" ").map((id) => document.getElementById(id))) {
    if (form && holdsTyping(form) && !(await perform(form, form))) return false;
  }
  return true;
}

async function call(source, action, form, target) {
  const secondTapOver = pause(SETTLE_MS);
  try {
    if (form) clearErrors(form);
    const [method, address] = action.call.split(" ");
    const values = form ? (action.review ? readReview : readForm)(form) : valuesOf(action);
    const emptied = target ? target.querySelector("form") : form;
    const empty = emptied && sending(emptied);
    const result = await send(method, filled(address, values), values);
    if (form && !target) delete form.dataset.dirty;
    if (action.review) forgetReview(form);
    if (action.confirm) delete source.form?.dataset.dirty;
    if (action.then) {
      spend(source);
      await secondTapOver;
      location.assign(filled(action.then, result));
      return true;
    }
    if (target) settlingWhatMoves(() => (target.innerHTML = result));
    empty?.(target?.querySelector("form"));
    target?.querySelector("[autofocus]")?.focus();
    if (result?.failed && result.result) notice({ message: result.result }, "error");
    else if (action.done) notice({ message: [action.done.replace("{tally}", result?.tally), ...(result?.replaced ?? [])].join(" ") });
    const fold = form?.closest("details.add");
    fold?.removeAttribute("open");
    fold?.querySelector("summary").focus();
    return true;
  } catch (error) {
    showFailure(error, source, target);
    return false;
  }
}
