// A form that shows a refusal beside its fields, under the names that it gives them.

import { Problem } from "./api.js";
import { show } from "./dom.js";
import { oneAtATime } from "./notice.js";

/** Wraps an action of `form`, whose controls are named as the API names its fields. */
export function showingErrors(form, action) {
  const error = form.querySelector(".error");
  return async (...given) => {
    show(error);
    for (const control of form.elements) control.removeAttribute("aria-invalid");
    try {
      await action(...given);
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      show(error, problem.errors.map((each) => pointAt(form, each)).join(" ") || problem.message);
      error.scrollIntoView({ block: "nearest" });
    }
  };
}

/** As `showingErrors`. Until a press is answered the form shows that it is busy, and a second press does nothing. */
export function formAction(form, action) {
  const act = showingErrors(form, action);
  return oneAtATime((...given) => {
    form.setAttribute("aria-busy", "true");
    return act(...given).finally(() => form.removeAttribute("aria-busy"));
  });
}

export function onFormSubmit(form, action) {
  const submit = formAction(form, action);
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(valuesOf(form));
  };
}

export const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));

/** Marks the control at fault, and gives the message under its label. */
function pointAt(form, { field, message }) {
  const controls = [...form.elements];
  const control = controls.find(({ name }) => name === field) ?? controls.find(({ name }) => name.startsWith(field));
  if (!control) return message;
  control.setAttribute("aria-invalid", "true");
  control.closest("details")?.setAttribute("open", "");
  const label = control.getAttribute("aria-label") ?? control.labels[0].firstChild.textContent.trim();
  return `${label}: ${message}`;
}
