// Telling the user what went wrong.

import { Problem } from "./api.js";
import { $, el, show } from "./dom.js";

export const clearNotice = () => show($("notice"));

export function notify(text) {
  const dismiss = el("button", { type: "button", "aria-label": "Dismiss", onclick: clearNotice }, "×");
  show($("notice"), el("span", {}, text), dismiss);
}

/** Wraps an action, so that a refusal is shown in the service's own words. */
export function reporting(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      notify(error.message);
      if (!(error instanceof Problem)) throw error;
    }
  };
}

/** As `reporting`, and a second click does nothing until the first is answered. */
export function oneAtATime(action) {
  let busy = false;
  return reporting(async (...given) => {
    if (busy) return;
    busy = true;
    clearNotice();
    try {
      await action(...given);
    } finally {
      busy = false;
    }
  });
}

export function onSubmit(form, action) {
  const submit = oneAtATime(action);
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(form)));
  };
}
