// The vault's own folders and values, offered while one is typed.

const MOST_OFFERED = 200;
const BETWEEN_VALUES = /,(?![^[]*\]\])/; // but not inside a link
const known = new Map();

export function valuesIn({ value, dataset }) {
  return ("many" in dataset ? value.split(BETWEEN_VALUES) : [value]).map((each) => each.trim()).filter(Boolean);
}

function valuesOf(property) {
  const ask = () => fetch(`/api/known-values?${new URLSearchParams({ property })}`).then((reply) => (reply.ok ? reply.json() : []));
  if (!known.has(property)) known.set(property, ask().catch(() => (known.delete(property), [])));
  return known.get(property);
}

// In a list, each offer repeats the values that stand before the one being typed.
export async function offerKnownValues(field) {
  const values = await valuesOf(field.dataset.property);
  if (field !== document.activeElement) return;
  const parts = "many" in field.dataset ? field.value.split(BETWEEN_VALUES) : [field.value];
  const typed = parts.pop().trim().toLowerCase();
  const before = parts.map((part) => `${part.trim()}, `).join("");
  const offers = values.filter((value) => value.toLowerCase().includes(typed)).slice(0, MOST_OFFERED);
  document.getElementById("known-values").replaceChildren(...offers.map((value) => new Option("", before + value)));
}
