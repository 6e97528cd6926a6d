// A form as a JSON merge patch of what was changed in it, and the host's errors at its fields.

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

// What cannot be read as its type is sent as it was typed, and the host says what is wrong.
const READERS = {
  prose: (text) => text,
  lines,
  number: (text) => (Number.isFinite(Number(text)) ? Number(text) : text),
  "path-or-true": (text) => text.trim().toLowerCase() === "true" || text.trim(),
  models: (text) =>
    lines(text).map((line) => {
      const [providerId, ...rest] = line.split("/");
      return { providerId, modelId: rest.join("/") };
    }),
  pairs: (text) => Object.fromEntries(lines(text).map((line) => line.match(/^([^=:]*)[=:]?(.*)/s).slice(1).map((part) => part.trim()))),
  json(text) {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  },
};

const isObject = (each) => each?.constructor === Object;
export const fieldsOf = (holder) => [...holder.querySelectorAll("[name]:enabled")];

// A merge patch removes only what it names.
function replacing(before, value) {
  if (!isObject(before) || !isObject(value)) return value;
  const keys = Object.keys({ ...before, ...value });
  return Object.fromEntries(keys.map((key) => [key, Object.hasOwn(value, key) ? replacing(before[key], value[key]) : null]));
}

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if (!field.value.trim()) return null;
  const read = READERS[field.dataset.as] ?? ((text) => text.trim());
  return replacing(read(field.defaultValue ?? ""), read(field.value));
}

export function isChanged(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  return field.selectedIndex !== Math.max([...field.options].findIndex((o) => o.defaultSelected), 0);
}

function put(values, dotted, value) {
  const keys = dotted.split(".");
  const last = keys.pop();
  keys.reduce((level, key) => (isObject(level[key]) ? level[key] : (level[key] = {})), values)[last] = value;
}

// Keys that were not touched are not sent, so they stay as the file has them.
export function readForm(form) {
  const values = JSON.parse(form.dataset.body ?? "{}");
  const sent = new Set(fieldsOf(form).filter((field) => "whole" in form.dataset || isChanged(field)));
  for (const group of form.querySelectorAll("[data-together]")) {
    if (!fieldsOf(group).some(isChanged)) continue;
    for (const field of fieldsOf(group)) sent.add(field);
  }
  for (const field of fieldsOf(form)) {
    // In a form that is sent whole, a blank field is left out, and the host asks for what it needs.
    if (sent.has(field)) put(values, field.name, valueOf(field) ?? ("whole" in form.dataset ? undefined : null));
  }
  for (const group of form.querySelectorAll("[data-needs]")) {
    const needed = form.elements[group.dataset.needs];
    if (isChanged(needed) && valueOf(needed) === null) values[needed.name.split(".")[0]] = null;
  }
  return values;
}

export function switchFieldsets(form) {
  for (const fieldset of form.querySelectorAll("[data-when]")) {
    const [name, wanted] = fieldset.dataset.when.split("=");
    fieldset.disabled = !wanted.split(",").includes(form.elements[name].value);
  }
}

export function clearErrors(form) {
  for (const error of form.querySelectorAll(".field-error")) error.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
  form.querySelector(".form-error").textContent = "";
}

// `html` is the host's own rendering of the message, with links to the fields that mend it.
export function say(element, { message, html }) {
  if (html) element.innerHTML = html;
  else element.textContent = message;
}

export function showErrors(form, error) {
  const fields = fieldsOf(form);
  if (!form.dataset.review) form.dataset.dirty = "";
  say(form.querySelector(".form-error"), error);
  for (const [key, text] of Object.entries(error.fields ?? {})) {
    const field =
      fields.find(({ name }) => `${key}.`.startsWith(`${name}.`)) ??
      fields.find((each) => each.name.startsWith(`${key}.`) && valueOf(each) === null) ??
      fields.find(({ name }) => name.startsWith(`${key}.`));
    if (!field) continue;
    const message = document.createElement("span");
    message.className = "field-error";
    const sentence = (said) => said?.replace(/^(is|should|needs|cannot) /, "This $1 ").replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
    say(message, { message: sentence(text), html: sentence(error.fieldsHtml?.[key]) });
    field.ariaInvalid = "true";
    field.after(message);
    if (text === error.message) form.querySelector(".form-error").textContent = "Correct the marked field.";
    field.closest("details")?.setAttribute("open", "");
  }
  form.querySelector("[aria-invalid]")?.focus();
}
