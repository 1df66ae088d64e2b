// Waiting out a service that cannot be reached, and saying so meanwhile.

import { pause } from "../common/api.js";
import { $ } from "../common/dom.js";

const waiting = new Set();

export const isOffline = () => waiting.size > 0;

/** Repeats a call for as long as its failure may pass. */
export async function patiently(call, { isMove = false } = {}) {
  const waiter = { isMove };
  try {
    for (let tries = 1; ; tries++) {
      try {
        return await call(tries);
      } catch (problem) {
        if (!problem.mayPass) throw problem;
        waiting.add(waiter);
        showWaiting();
        await pause(Math.min(300 * tries, 2000));
      }
    }
  } finally {
    waiting.delete(waiter);
    showWaiting();
  }
}

function showWaiting() {
  $("offline").hidden = !isOffline();
  $("unsent").hidden = ![...waiting].some(({ isMove }) => isMove);
}
