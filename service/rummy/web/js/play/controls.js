// Ties the buttons and the keyboard to the moves.

import { byRank, bySuit } from "../common/cards.js";
import { $, isShortcut, show } from "../common/dom.js";
import { onSubmit } from "../common/notice.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

export function wireControls(moves, hand) {
  for (const name of ["discard", "declare", "drop", "leave", "arrange"]) $(name).onclick = moves[name];
  $("group").onclick = () => hand.moveSelected();
  onSubmit($("ready"), () => moves.ready($("entropy").value));

  let order = byRank;
  $("sort").onclick = () => {
    order = order === bySuit ? byRank : bySuit;
    hand.sort(order);
    show($("sort"), order === bySuit ? "Sort by rank" : "Sort by suit");
  };

  addEventListener("keydown", (event) => {
    if (!isShortcut(event) || $("mine").hidden) return;
    if (event.key in STEPS) focusNextCard(STEPS[event.key]);
    else if (event.key === "Escape") hand.select();
    else if (/^[a-z]$/i.test(event.key) && !event.repeat) {
      document.querySelector(`[aria-keyshortcuts="${event.key.toLowerCase()}"]`)?.click();
    }
  });
}

function focusNextCard(step) {
  const cards = [...$("hand").querySelectorAll(".card")];
  const now = cards.indexOf(document.activeElement);
  cards.at(now < 0 ? Math.min(step, 0) : (now + step) % cards.length).focus();
}
