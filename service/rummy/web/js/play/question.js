// Asking before a costly move. A question is withdrawn once it no longer applies.

import { $, el, show } from "../common/dom.js";

let applies = null;

/** Gives the label of the choice that was pressed, or null. `stillApplies` is asked of each new view. */
export function ask({ title, body, choices, stillApplies }) {
  const dialog = $("question");
  applies = stillApplies;
  show($("question-title"), title);
  show($("question-body"), body);
  show(
    $("question-choices"),
    choices.map(([label, look]) => el("button", { type: "submit", value: label, class: look }, label)),
  );
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onsubmit = ({ submitter }) => resolve(submitter.value || null);
    dialog.onclose = () => dialog.open || resolve(null);
  });
}

export function withdrawStaleQuestion(view) {
  if ($("question").open && !applies(view)) $("question").close();
}
