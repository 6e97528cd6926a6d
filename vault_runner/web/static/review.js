// A list of items to approve or undo: ticking, correcting, filtering, and the keys for all that.
// The server renders what is proposed. What the user has made of it is kept by this tab, and is
// laid over the form again whenever the page has been brought up to date.

import { offerKnownValues, valuesIn } from "./known_values.js";

const all = (holder, selector) => [...holder.querySelectorAll(selector)];
const rowsOf = (holder) => all(holder, "[data-item]");
const boxOf = (row) => row.querySelector("[data-takes]");
const fieldsOf = (row) => all(row, "[data-property]");
const fieldFor = (candidate) => candidate.closest(".choice").querySelector("[data-property]");
const isCorrected = (field) => field.value.trim() !== field.defaultValue.trim();
const reviewOf = (node) => node.closest?.("form[data-review]");
const storageKey = (form) => `review:${form.dataset.call}`;

// The keys that the form adds to its request. An undo of everything names no item.
export function readReview(form) {
  const ticked = rowsOf(form).filter((row) => boxOf(row).checked);
  if (form.dataset.review === "Undo" && ticked.length === rowsOf(form).length) return {};
  const corrections = ticked.flatMap((row) =>
    fieldsOf(row).filter(isCorrected).map(({ value, dataset: { note, property } }) => ({
      item: Number(row.dataset.item),
      note,
      ...(property ? { property, value } : { folder: value }),
    })),
  );
  return { only: ticked.map((row) => Number(row.dataset.item)), ...(corrections.length && { corrections }) };
}

// Once it has been sent, what is left starts afresh.
export function forgetReview(form) {
  sessionStorage.removeItem(storageKey(form));
}

function keep(form) {
  const changed = rowsOf(form).filter((row) => boxOf(row).checked !== boxOf(row).defaultChecked || fieldsOf(row).some(isCorrected));
  const states = changed.map((row) => [row.dataset.item, { isTicked: boxOf(row).checked, values: fieldsOf(row).map((field) => field.value) }]);
  sessionStorage.setItem(storageKey(form), JSON.stringify(Object.fromEntries(states)));
  show(form);
}

export function restoreReviews() {
  for (const form of all(document, "form[data-review]")) {
    const kept = JSON.parse(sessionStorage.getItem(storageKey(form)) ?? "{}");
    for (const row of rowsOf(form)) {
      const { isTicked = boxOf(row).defaultChecked, values = [] } = kept[row.dataset.item] ?? {};
      boxOf(row).checked = isTicked;
      fieldsOf(row).forEach((field, place) => (field.value = values[place] ?? field.defaultValue));
    }
    show(form);
  }
}

function show(form) {
  const words = (form.querySelector("[data-filter]")?.value ?? "").toLowerCase().split(/\s+/);
  const rows = rowsOf(form);
  for (const row of rows) {
    const isEdited = row.contains(document.activeElement) && fieldsOf(row).includes(document.activeElement);
    const text = [boxOf(row).ariaLabel, ...fieldsOf(row).map((field) => field.value)].join(" ").toLowerCase();
    row.hidden = !isEdited && !words.every((word) => text.includes(word));
    row.classList.toggle("corrected", fieldsOf(row).some(isCorrected));
    for (const candidate of all(row, "[data-candidate]")) {
      candidate.ariaPressed = String(boxOf(row).checked && valuesIn(fieldFor(candidate)).includes(candidate.dataset.candidate));
    }
  }
  for (const group of all(form, ".group")) {
    const ticks = rowsOf(group).filter((row) => !row.hidden).map((row) => boxOf(row).checked);
    group.hidden = !ticks.length;
    const box = group.querySelector("[data-group]");
    if (box) Object.assign(box, { checked: !ticks.includes(false), indeterminate: new Set(ticks).size > 1 });
  }
  const count = rows.filter((row) => boxOf(row).checked).length;
  const send = form.querySelector("[data-sends]");
  send.textContent = rows.length > 1 ? `${form.dataset.review} ${count} of ${rows.length}` : form.dataset.review;
  send.disabled = !count;
}

function tickShown(holder, isTicked) {
  for (const row of rowsOf(holder)) if (!row.hidden) boxOf(row).checked = isTicked;
}

// A list gains or loses the value. In an unticked row, the first pick replaces what was proposed.
function pick(candidate) {
  const [field, box, value] = [fieldFor(candidate), boxOf(candidate.closest("[data-item]")), candidate.dataset.candidate];
  const had = "many" in field.dataset && box.checked ? valuesIn(field) : [];
  field.value = (had.includes(value) ? had.filter((each) => each !== value) : [...had, value]).join(", ");
  box.checked = true;
  box.focus({ preventScroll: true });
  keep(field.form);
}

function step(form, selector, by) {
  const stops = all(form, selector).filter((each) => each.offsetParent);
  const side = by > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = stops.filter((each) => document.activeElement.compareDocumentPosition(each) & side);
  const next = beyond.at(by > 0 ? 0 : -1);
  next?.focus({ preventScroll: true });
  next?.closest("[data-item], .heading").scrollIntoView({ block: next.matches("[data-group]") ? "start" : "nearest" });
}

const BOXES = "[data-takes], [data-group]";
const KEYS = {
  arrowdown: (form) => step(form, BOXES, 1),
  arrowup: (form) => step(form, BOXES, -1),
  j: (form) => step(form, BOXES, 1),
  k: (form) => step(form, BOXES, -1),
  n: (form) => step(form, "[data-group]", 1),
  p: (form) => step(form, "[data-group]", -1),
  "/": (form) => form.querySelector("[data-filter]")?.select(),
  e: (_, row) => row?.querySelector("[data-property]")?.select(),
  o: (_, row) => row?.querySelector(".reasons a")?.click(),
  enter: (_, row) => row?.querySelector("details")?.toggleAttribute("open"),
};

// Where one pick settles the row, the next key is for the next row.
function pickAndGoOn(candidate, row) {
  pick(candidate);
  const [field, ...others] = fieldsOf(row);
  if (!others.length && !("many" in field.dataset)) step(field.form, "[data-takes]", 1);
}

function actionFor({ key, target, ctrlKey, metaKey, altKey, repeat }, form) {
  const row = target.closest("[data-item]");
  if (key === "Enter" && (ctrlKey || metaKey)) return () => repeat || form.querySelector("[data-sends]").click();
  if (ctrlKey || metaKey || altKey) return null;
  if (target.matches("[data-filter]")) return ["Enter", "ArrowDown"].includes(key) && (() => step(form, "[data-takes]", 1));
  if (target.matches("[data-property]")) {
    if (key === "Escape") return () => ((target.value = target.defaultValue), boxOf(row).focus(), keep(form));
    return key === "Enter" && (() => boxOf(row).focus());
  }
  const candidate = /^[1-9]$/.test(key) && row && all(row, "[data-candidate]")[key - 1];
  if (candidate) return () => pickAndGoOn(candidate, row);
  const action = KEYS[key.toLowerCase()];
  return action && (key !== "Enter" || target.matches(BOXES)) && (() => action(form, row));
}

// With the focus nowhere, the keys go to the first list. The arrows then scroll, as ever.
document.addEventListener("keydown", (event) => {
  const isAdrift = event.target.matches("body, main") && /^[jn/]$/.test(event.key);
  const form = isAdrift ? document.querySelector("form[data-review]") : reviewOf(event.target);
  const action = form && !event.isComposing && event.key && actionFor(event, form);
  if (!action) return;
  event.preventDefault();
  action();
});

document.addEventListener("input", ({ target }) => {
  const form = reviewOf(target);
  if (!form) return;
  if (target.matches("[data-group]")) tickShown(target.closest(".group"), target.checked);
  if (target.matches("[data-property]")) {
    boxOf(target.closest("[data-item]")).checked = true;
    offerKnownValues(target);
  }
  keep(form);
});

document.addEventListener("focusin", ({ target }) => target.matches?.("[data-property]") && offerKnownValues(target));

document.addEventListener("click", ({ target }) => {
  const [button, form] = [target.closest("button"), reviewOf(target)];
  if (!button || !form) return;
  if (button.dataset.candidate) return pick(button);
  if (button.dataset.tick) tickShown(form, button.dataset.tick === "all");
  if ("rest" in button.dataset) for (const row of all(form, ".clashing")) boxOf(row).checked = false;
  if (button.dataset.tick || "rest" in button.dataset) keep(form);
});
