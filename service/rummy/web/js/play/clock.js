// The time left in the turn, or to be ready, wherever the page has a clock.

import { show } from "../common/dom.js";
import { isOffline } from "./patience.js";

const URGENT_SECONDS = 10;

let deadline = null;
let now = Date.now();

/** `offset` is how far the service's clock is ahead of this browser's. */
export function setClock(view, offset) {
  const due = !view.paused && (view.turn?.deadline ?? view.ready_by);
  deadline = due ? Date.parse(due) - offset : null;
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
    show(clock, left !== null && written(left));
  }
}

export function written(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

setInterval(tick, 250);
