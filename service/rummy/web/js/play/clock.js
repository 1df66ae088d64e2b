// The time left in the turn, or to be ready or rejoin, wherever the page has a clock.

import { $, el, show } from "../common/dom.js";
import { isOffline } from "./patience.js";

const URGENT_SECONDS = 10;

let deadline = null;
/** The time bank of whoever is to play, in seconds. It is the last part of the time before the deadline. */
let bank = 0;
let now = Date.now();

/** `offset` is how far the service's clock is ahead of this browser's. */
export function setClock(view, offset) {
  const due = !view.paused && (view.turn?.deadline ?? view.ready_by);
  deadline = due ? Date.parse(due) - offset : null;
  bank = view.turn ? Math.ceil(view.players[view.turn.seat].time_bank_ms / 1000) : 0;
  // The page cannot tell an outage, which stops the real clock, from a lost connection, which does not.
  $("time-at-risk").hidden = !due;
  tick();
}

function tick() {
  // An outage is not counted against a player, so the clock stands while the service does not answer.
  if (!isOffline()) now = Date.now();
  const left = deadline === null ? null : Math.max(0, Math.ceil((deadline - now) / 1000));
  for (const clock of document.querySelectorAll(".clock")) {
    clock.hidden = left === null;
    clock.classList.toggle("urgent", left <= URGENT_SECONDS && !isOffline());
    clock.classList.toggle("standing", isOffline());
    show(clock, left !== null && timeLeft(left));
  }
}

function timeLeft(seconds) {
  if (!bank) return written(seconds);
  if (seconds <= bank) return [el("small", {}, "Time bank "), written(seconds)];
  return [written(seconds - bank), el("small", {}, ` + ${written(bank)}`)];
}

function written(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

setInterval(tick, 250);
