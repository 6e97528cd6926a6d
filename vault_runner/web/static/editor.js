// The job editor. After each change the host draws it again, first at once and then with a preview.
// The job travels in the hidden field `edited`, with the controls that have changed since.

import { fieldsOf, isChanged, readForm, say } from "./forms.js";
import { callout, morph, pause, send } from "./live.js";
import { restoreTyping } from "./typed.js";

const TYPING_MS = 350;
const PERIODIC = [["Today's daily note", "{{daily_note}}"], ["This week's note", "{{weekly_note}}"]];
const form = document.getElementById("editor");
const byId = (id) => document.getElementById(id);
const stateOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
const isTyped = (field) => field?.matches("textarea, input:not([type=checkbox])");
const ask = (what, body) => send("POST", `/editor/${what}?id=${form.dataset.job}`, body);

let changes = 0; // a preview is shown only if nothing has changed since it was asked for
let drawing = Promise.resolve();
let drawsWaiting = 0;
let previewing = null;
let insertingIn;

function asItStands(more) {
  const typedIn = isTyped(document.activeElement) ? [document.activeElement.name] : [];
  return { ...readForm(form), typed_in: typedIn, ...more };
}

function setState(field, state) {
  if (stateOf(field) !== state) field[field.type === "checkbox" ? "checked" : "value"] = state;
}

function drawnState(field) {
  if (field.type === "checkbox") return field.defaultChecked;
  return field.options ? ([...field.options].find((each) => each.defaultSelected) ?? field.options[0])?.value : field.defaultValue;
}

// `kept` has what was typed too late for this drawing, by name. Other controls take its values.
function show(html, kept, isPreview) {
  const [builder, fresh] = [byId("builder"), new DOMParser().parseFromString(html, "text/html").getElementById("builder")];
  const { name, dataset } = document.activeElement;
  const errors = [...builder.querySelectorAll("[aria-invalid] + .field-error")].map((error) => [error.previousElementSibling.name, error]);
  for (const [, error] of errors) error.remove();
  for (const later of isPreview ? [] : fresh.querySelectorAll("[data-later]")) {
    later.replaceChildren(...(byId(later.id)?.cloneNode(true).childNodes ?? []));
  }
  morph(builder, fresh);
  form.elements.edited.value = builder.dataset.edited;
  for (const field of fieldsOf(builder)) {
    const differsInSpaces = isTyped(field) && field.value.trim() === field.defaultValue;
    if (kept.has(field.name) || !differsInSpaces) setState(field, kept.get(field.name) ?? drawnState(field));
  }
  for (const [name, error] of errors) {
    form.elements[name]?.setAttribute("aria-invalid", "true");
    form.elements[name]?.after(error);
  }
  const hasMoved = document.activeElement.name !== name || document.activeElement.dataset.act !== dataset.act;
  focusOn(builder.dataset.focus || (hasMoved && (name || dataset.act)));
}

// `key` is a control's name or a button's action, or how one starts.
function focusOn(key) {
  const controls = key ? [...byId("builder").querySelectorAll("[name], [data-act]")].filter((each) => each.checkVisibility()) : [];
  const keyOf = (each) => each.name || each.dataset.act;
  const within = (each) => keyOf(each).startsWith(key + (key.includes(" ") ? " " : "."));
  (controls.find((each) => keyOf(each) === key) ?? controls.find(within) ?? controls.find((each) => keyOf(each).endsWith(` ${key}`)))?.focus();
}

function draw(action = "") {
  changes += 1;
  drawsWaiting += 1;
  form.toggleAttribute("data-stale", true);
  drawing = drawing.then(async () => {
    const sent = new Map(fieldsOf(byId("builder")).map((field) => [field.name, stateOf(field)]));
    try {
      const html = await ask("draw", asItStands({ action }));
      const isKept = (field) => stateOf(field) !== sent.get(field.name) || (field === document.activeElement && isTyped(field));
      const kept = action.match(/^(up|down|remove|view) /) ? [] : fieldsOf(byId("builder")).filter(isKept);
      show(html, new Map(kept.map((field) => [field.name, stateOf(field)])));
    } catch (error) {
      say(form.querySelector(".form-error"), error);
    }
    drawsWaiting -= 1;
    if (!drawsWaiting) preview();
  });
}

// One is asked for at a time, since a large vault takes a while.
async function preview(fetch = false) {
  const mine = changes;
  while (previewing) await previewing;
  if (mine !== changes) return;
  previewing = ask("preview", asItStands({ fetch })).catch((error) => error);
  const html = await previewing;
  previewing = null;
  if (mine !== changes) return;
  const field = document.activeElement;
  if (html instanceof Error) byId("preview").replaceChildren(callout(html, "error"));
  else show(html, new Map(isTyped(field) ? [[field.name, field.value]] : []), true);
  form.toggleAttribute("data-stale", false);
  forecast();
}

// Learning takes seconds, so one request is made at a time, and only when its answer may differ.
async function forecast() {
  const [place, job] = [byId("forecast"), JSON.parse(byId("to-forecast")?.dataset.job ?? "null")];
  const asked = JSON.stringify(job && [job.form, job.schedule.path, job.watch, job.forEach, job.projects, job.agentName, !job.prompt]);
  if (!place || place.ariaBusy || place.dataset.asked === asked) return;
  place.dataset.asked = asked;
  if (!job) return place.replaceChildren();
  await fillIn(place, "Testing it on your notes…", send("POST", "/forecast", job));
  forecast();
}

async function fillIn(place, meanwhile, reply) {
  place.ariaBusy = "true";
  place.replaceChildren(Object.assign(document.createElement("p"), { className: "muted", textContent: meanwhile }));
  try {
    place.innerHTML = await reply;
  } catch (error) {
    place.replaceChildren(callout(error, "error"));
  }
  place.ariaBusy = null;
}

async function onInput({ target }) {
  if (!target.name) return;
  target.ariaInvalid = null;
  target.parentNode.querySelector(".field-error")?.remove();
  form.querySelector(".form-error").textContent = "";
  form.toggleAttribute("data-stale", true);
  const mine = ++changes;
  if (isTyped(target)) await pause(TYPING_MS);
  if (mine === changes) draw();
}

async function onClick({ target }) {
  const button = target.closest("button");
  const { act, name, for: fieldName } = button?.dataset ?? {};
  if (act || name) button.closest("[popover]")?.hidePopover();
  if (fieldName) insertingIn = fieldName;
  if (name) {
    const field = form.elements[insertingIn];
    field.focus();
    field.setRangeText(name, field.selectionStart, field.selectionEnd, "end");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  // A second press before the first is drawn would remove or move another step.
  if (act && !(drawsWaiting && form.dataset.acting === act)) {
    if (!act.startsWith("view")) form.dataset.dirty = "";
    form.querySelector(".form-error").textContent = "";
    draw((form.dataset.acting = act));
  }
  if (button?.matches("[data-fetch]:not([aria-busy])")) {
    button.ariaBusy = "true";
    await preview(true);
    button.ariaBusy = null;
  }
  if (button?.matches("[data-try]") && !byId("trial").ariaBusy) {
    fillIn(byId("trial"), "Trying it…", ask("one-item", asItStands({ item: Number(byId("item")?.value ?? 0) })));
  }
}

function saveOnceDrawn(event) {
  if (!drawsWaiting) return;
  event.preventDefault();
  event.stopPropagation();
  drawing.then(() => form.requestSubmit());
}

async function offerNames() {
  const names = await send("GET", "/api/preview/names").catch(() => null);
  const offer = (id, values, first = []) => byId(id).append(...first.map((each) => new Option(...each)), ...values.map((value) => new Option("", value)));
  if (!names) return;
  for (const kind of ["folders", "tags", "tables", "properties"]) offer(kind, names[kind]);
  offer("notes", names.notes, PERIODIC);
  offer("destinations", names.folders.map((folder) => `${folder}/`));
  offer("templates", names.notes.toSorted((a, b) => /template/i.test(b) - /template/i.test(a)));
}

export async function openEditor() {
  if (!form) return;
  form.addEventListener("input", onInput);
  form.addEventListener("click", onClick);
  form.addEventListener("submit", saveOnceDrawn);
  offerNames();
  form.toggleAttribute("data-stale", true);
  if (!fieldsOf(form).some(isChanged)) return preview();
  // The browser's Back has brought typing back. Some of it is for controls that are not drawn yet.
  draw();
  await drawing;
  restoreTyping();
  draw();
}
