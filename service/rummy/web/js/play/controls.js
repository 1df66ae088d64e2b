// Ties the buttons and the keyboard to the moves.

import { $, isShortcut } from "../common/dom.js";
import { allowDragging } from "./drag.js";
import { focusCard, handCards } from "./hand-view.js";
import { showHistory } from "./history.js";
import { openHowToPlay } from "./how-to-play.js";
import { closeResult } from "./results.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

export function wireControls(game, hand, moves) {
  for (const name of ["discard", "pass", "drop", "leave", "arrange", "split"]) $(name).onclick = moves[name];
  $("declare").onclick = $("knock").onclick = moves.goOut;
  $("group").onclick = () => hand.moveSelected();
  $("sort").onclick = () => hand.sort();
  $("open-rules").onclick = () => openHowToPlay(game);
  $("open-history").onclick = () => {
    $("history").showModal();
    showHistory(game);
  };
  $("close-result").onclick = () => {
    closeResult();
    focusCard(0);
  };
  $("ready").onsubmit = (event) => {
    event.preventDefault();
    moves.ready($("entropy").value);
  };
  allowDragging(hand, moves.discard);

  addEventListener("keydown", (event) => {
    if (!isShortcut(event)) return;
    if (event.key === "Escape" && !$("result").hidden) closeResult();
    else if ($("mine").hidden) return;
    else if (event.key in STEPS) focusNextCard(STEPS[event.key]);
    else if (event.key === "Escape") hand.select();
    else if (/^[a-z]$/i.test(event.key) && !event.repeat) press(event.key.toLowerCase());
  });
}

function press(key) {
  const button = document.querySelector(`[aria-keyshortcuts="${key}"]:not([hidden])`);
  if (!button) return;
  if (!$("hand").contains(document.activeElement)) focusCard(0);
  button.click();
}

function focusNextCard(step) {
  const cards = handCards();
  const now = cards.indexOf(document.activeElement);
  cards.at(now < 0 ? Math.min(step, 0) : (now + step) % cards.length).focus();
}
