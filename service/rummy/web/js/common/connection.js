// Taking back "cannot be reached" once the service answers again.

import { pause, UNREACHABLE } from "./api.js";
import { show } from "./dom.js";

const PROBE_MS = 1000;

const answers = () =>
  fetch("healthz", { cache: "no-store", signal: AbortSignal.timeout(5 * PROBE_MS) }).then(
    (response) => response.ok,
    () => false,
  );

/** After any call that got no answer, waits for the service, and then sends the window a "reachable" event. */
export function watchConnection() {
  let probing = false;
  addEventListener("unreachable", async () => {
    if (probing) return;
    probing = true;
    do await pause(PROBE_MS);
    while (!(await answers()));
    probing = false;
    for (const alert of document.querySelectorAll("[role=alert]")) {
      if (alert.textContent.startsWith(UNREACHABLE)) show(alert);
    }
    dispatchEvent(new Event("reachable"));
  });
}
