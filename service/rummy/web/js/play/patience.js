// Waiting out a service that does not answer, and saying so meanwhile.

import { pause } from "../common/api.js";
import { $ } from "../common/dom.js";

/** The player is told of a call that has had no answer for this long. */
const SLOW_MS = 2000;

const overdue = new Set();

/** Whether any call has failed or is slow, and is still unanswered. */
export const isOffline = () => overdue.size > 0;

/**
 * Repeats a call for as long as its failure may pass, or until `signal` aborts it.
 * A long poll is slow on purpose, so only its failure is shown.
 */
export async function patiently(call, { signal = null, isLongPoll = false } = {}) {
  const thisCall = Symbol();
  const showOverdue = () => {
    overdue.add(thisCall);
    $("offline").hidden = false;
  };
  const timer = isLongPoll ? null : setTimeout(showOverdue, SLOW_MS);
  try {
    for (let tries = 1; ; tries++) {
      signal?.throwIfAborted();
      try {
        return await call();
      } catch (problem) {
        if (!problem.mayPass) throw problem;
        showOverdue();
        await pause(Math.min(300 * tries, 2000));
      }
    }
  } finally {
    clearTimeout(timer);
    overdue.delete(thisCall);
    $("offline").hidden = !isOffline();
  }
}
