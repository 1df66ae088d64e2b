// Following a live game until it ends.

import { pause } from "../common/api.js";

const WAIT_SECONDS = 20;
// Each update reads the whole log, so a fast table's moves are taken a few at a time.
const REST_MS = 1500;

export async function follow(api, record, update) {
  while (record.live) {
    try {
      // A browser has six connections to a host, so a tab that is out of sight must not hold one.
      const query = { after: record.view.version, limit: 1, wait: document.hidden ? 0 : WAIT_SECONDS };
      const { events } = await api.get(`${record.path}/events`, query);
      if (events.length) await update();
    } catch (problem) {
      if (!problem.mayPass) throw problem;
    }
    await pause(REST_MS);
  }
}
