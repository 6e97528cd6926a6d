// The editor's list of steps. Each row is built from its tool's schema, and the whole list is
// kept as JSON in the form's hidden `steps` field.

import { readForm } from "./forms.js";
import { callout, send } from "./live.js";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function row(name, hint, control) {
  const about = element("span", { className: "about" }, element("span", { className: "name" }, name), element("small", {}, hint ?? ""));
  return element("label", { className: "field" }, about, control);
}

function parsed(text, otherwise) {
  try {
    return JSON.parse(text);
  } catch {
    return otherwise;
  }
}

// The control for one argument, and how to read it. A blank control leaves the argument out.
function controlFor(schema, value) {
  const kinds = (schema.anyOf ?? [schema]).filter((each) => each.type !== "null");
  const { type, enum: choices } = kinds.length === 1 ? kinds[0] : {};
  if (type === "boolean") {
    const box = element("input", { type: "checkbox", role: "switch", checked: value ?? schema.default ?? false });
    return [box, () => (box.checked === (schema.default ?? false) ? undefined : box.checked)];
  }
  if (choices) {
    const select = element("select", {}, ...["", ...choices].map((each) => new Option(each, each, false, each === value)));
    return [select, () => select.value || undefined];
  }
  const isList = type === "array" && !kinds[0].items?.$ref;
  const shown = isList && Array.isArray(value) ? value.join("\n") : typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  const input = element(isList || shown.includes("\n") ? "textarea" : "input", { value: shown, placeholder: schema.default || "" });
  const read = (text) => (isList ? text.split("\n").filter((line) => line.trim()) : type === "string" ? text : parsed(text, text));
  return [input, () => (input.value === shown ? value : input.value.trim() ? read(input.value) : undefined)];
}

function argumentRows(step, tool, changed) {
  if (!tool) {
    const area = element("textarea", { value: JSON.stringify(step.arguments ?? {}) });
    area.oninput = () => changed((step.arguments = parsed(area.value, area.value)));
    return [row("Arguments", "As JSON.", area)];
  }
  const schemas = { ...Object.fromEntries(Object.keys(step.arguments ?? {}).map((name) => [name, {}])), ...tool.parameters.properties };
  return Object.entries(schemas).map(([name, schema]) => {
    const [control, read] = controlFor(schema, step.arguments?.[name]);
    control.oninput = () => changed((step.arguments = { ...step.arguments, [name]: read() }));
    const isNeeded = tool.parameters.required?.includes(name);
    const made = row(name + (isNeeded ? " (needed)" : ""), schema.description, control);
    if (!isNeeded && step.arguments?.[name] === undefined) made.dataset.unused = "";
    return made;
  });
}

export function buildSteps(holder) {
  const tools = new Map(JSON.parse(holder.dataset.tools).map((tool) => [tool.name, tool]));
  const field = holder.querySelector('[name="steps"]');
  const list = holder.querySelector("ol");
  const saved = parsed(field.value, []);
  const steps = (Array.isArray(saved) ? saved : []).map((step) => (typeof step === "string" ? { tool: step } : { ...step }));

  function changed() {
    field.value = steps.length ? JSON.stringify(steps) : "";
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function rearranged(focusOn) {
    changed();
    list.replaceChildren(...steps.map(item));
    (list.children[focusOn]?.querySelector("select") ?? holder.querySelector("[data-add-step]")).focus();
  }

  function item(step, place) {
    const names = [...new Set([...tools.keys(), step.tool])];
    const select = element("select", {}, ...names.map((name) => new Option(name, name, false, name === step.tool)));
    select.onchange = () => {
      steps[place] = { ...step, tool: select.value, arguments: undefined };
      rearranged(place);
    };
    const title = element("input", { value: step.title ?? "" });
    title.oninput = () => changed((step.title = title.value.trim() || undefined));
    const show = element("input", { type: "checkbox", role: "switch", checked: step.show === true });
    show.oninput = () => changed((step.show = show.checked || undefined));
    const button = (label, disabled, onclick) => element("button", { type: "button", className: "quiet", disabled, onclick }, label);
    const moveTo = (to) => () => {
      steps.splice(to, 0, ...steps.splice(place, 1));
      rearranged(to);
    };
    const rows = argumentRows(step, tools.get(step.tool), changed);
    const unused = rows.filter((each) => "unused" in each.dataset);
    const more = element("details", {}, element("summary", {}, "More arguments"), ...unused);
    return element(
      "li",
      { className: "card" },
      row(`Step ${place + 1}`, tools.get(step.tool)?.description, select),
      ...rows.filter((each) => !unused.includes(each)),
      row("Title", "What its result is called.", title),
      row("Show it in the answer", "As it is, above what the model writes.", show),
      unused.length ? more : "",
      element(
        "p",
        { className: "actions end" },
        button("Move up", place === 0, moveTo(place - 1)),
        button("Move down", place === steps.length - 1, moveTo(place + 1)),
        button("Remove", false, () => {
          steps.splice(place, 1);
          rearranged(place);
        }),
      ),
    );
  }

  holder.querySelector("[data-add-step]").onclick = () => rearranged(steps.push({ tool: "list_tasks" }) - 1);
  holder.querySelector("[data-gather]").onclick = async ({ target: button }) => {
    const shown = holder.querySelector("#gathered");
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      shown.innerHTML = await send("POST", button.dataset.gather, readForm(field.form));
    } catch (error) {
      shown.replaceChildren(callout(error, "error"));
    }
    button.ariaBusy = null;
  };
  list.replaceChildren(...steps.map(item));
}
