// A button that has just been pressed, has just appeared or has just moved cannot be pressed for a
// moment. So a second tap, or one that was aimed at what stood there before, does nothing.

export const SETTLE_MS = 600;
const ACTIONS = "main button[data-call], main form[data-call] button:not([type])";
const timers = new WeakMap();

export const isSettling = (button) => button?.ariaDisabled === "true";

export function settle(button) {
  button.ariaDisabled = "true";
  clearTimeout(timers.get(button));
  timers.set(button, setTimeout(() => (button.ariaDisabled = null), SETTLE_MS));
}

export function settleAll() {
  document.querySelectorAll(ACTIONS).forEach(settle);
}

// Someone who has typed in a form since means to send it.
export function release(form) {
  for (const button of form.querySelectorAll("button")) button.ariaDisabled = null;
}

function places() {
  return new Map(
    [...document.querySelectorAll(ACTIONS)].map((button) => {
      const { top, left } = button.getBoundingClientRect();
      const { call, body } = button.closest("[data-call]").dataset;
      return [button, [Math.round(top), Math.round(left), call, body].join()];
    }),
  );
}

export function settlingWhatMoves(change) {
  const before = places();
  change();
  for (const [button, place] of places()) {
    const isBeingFilledIn = !button.dataset.call && button.form.contains(document.activeElement);
    if (before.get(button) !== place && !isBeingFilledIn) settle(button);
  }
}
