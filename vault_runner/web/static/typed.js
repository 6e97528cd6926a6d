// What is typed and not yet sent outlasts a reply, and leaving the view. It is kept by this tab alone.

import { fieldsOf, isChanged } from "./forms.js";

const storageKey = `typed:${location.pathname}${location.search}`;
const stateOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
const formKey = (form) => `${form.closest("[id]").id} ${form.dataset.call}`;
const mayHoldSecret = (field) => field.type === "password" || field.dataset.as === "pairs";
const unspent = (selector) => [...document.querySelectorAll(selector)].filter((each) => !each.closest("[data-spent]"));

// What a form was sent with, until the host has replied.
const underWay = new WeakMap();
const afterThe = (message, value) => (value.startsWith(message) ? value.slice(message.length).trimStart() : value);

function put(field, state) {
  field[field.type === "checkbox" ? "checked" : "value"] = state;
  field.form.dataset.dirty = "";
}

export function holdsTyping(node) {
  const forms = node.matches?.("form") ? [node] : [...(node.querySelectorAll?.("form[data-dirty]") ?? [])];
  return forms.some((form) => "dirty" in form.dataset && fieldsOf(form).some(isChanged));
}

// Call it as a form is sent. What it returns empties the form, unless more has been typed since:
// then a message loses only the part that was sent, and moves to the form that replaces its own.
export function sending(form) {
  const sent = new Map(fieldsOf(form).map((field) => [field, stateOf(field)]));
  underWay.set(form, sent);
  return (successor = form) => {
    underWay.delete(form);
    const later = [...sent.keys()].filter((field) => stateOf(field) !== sent.get(field));
    if (!later.length) return form.reset();
    if (!("busy" in form.dataset)) return form.setAttribute("data-dirty", "");
    const [{ name, value }, message] = [later[0], sent.get(later[0])];
    put(successor.elements[name], afterThe(message, value));
  };
}

// What `node` belongs to has been saved or cancelled, so it is not brought back.
export function spend(node) {
  node.closest("form, [data-keep]")?.setAttribute("data-spent", "");
}

export function keepTyping() {
  const forms = unspent("form[data-call][data-dirty]").map((form) => {
    const fields = [...form.querySelectorAll("[name]")].filter((field) => isChanged(field) && !mayHoldSecret(field));
    return [formKey(form), fields.map((field) => [field.name, stateOf(field), underWay.get(form)?.get(field)])];
  });
  const replies = unspent("[data-lasts]").map(({ id, innerHTML }) => [id, innerHTML]);
  sessionStorage.setItem(storageKey, JSON.stringify({ forms, replies }));
}

// A message and a draft always come back. Settings do so only after Back, so a reload discards them.
export function restoreTyping() {
  const { forms = [], replies = [] } = JSON.parse(sessionStorage.getItem(storageKey) ?? "{}");
  for (const [id, html] of replies) {
    const holder = document.getElementById(id);
    if (holder) holder.innerHTML = html.replaceAll(/ aria-(busy|disabled)="true"(?=[^<>]*>)/g, "");
  }
  const isBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  const kept = new Map(forms);
  for (const form of document.querySelectorAll(isBack ? "form[data-call]" : "form[data-call][data-busy]")) {
    for (const [name, state, sent] of kept.get(formKey(form)) ?? []) {
      for (const field of form.querySelectorAll(`[name="${CSS.escape(name)}"]`)) {
        // A message that reached the host is in the chat, so only what was typed after it comes back.
        put(field, sent?.trim && sent.trim() === form.dataset.lastSaid ? afterThe(sent, state) : state);
        field.closest("details")?.setAttribute("open", "");
      }
    }
  }
}
