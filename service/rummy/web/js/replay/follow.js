// Following a game's log. A ruling can come at any time, so this goes on after the game has ended.

import { pause } from "../common/api.js";

const WAIT_SECONDS = 20;
// Each update reads the whole log, so a fast table's moves are taken a few at a time.
const REST_MS = 1500;
const ENDED_AND_HIDDEN_REST_MS = 30_000;

/** Calls `update` whenever the record is behind, and `onContact` with whether the service answered. */
export async function follow(api, record, update, onContact) {
  let inContact = true;
  while (!record.view.damage) {
    try {
      // A browser has six connections to a host, so a tab that is out of sight must not hold one.
      const wait = document.hidden || !inContact ? 0 : WAIT_SECONDS;
      const { version } = await api.get(`${record.path}/events`, { after: record.view.version, limit: 1, wait });
      // A refused move adds no event, so a live game is also read again when a wait ends with none.
      if (version !== record.view.version || (wait && record.live)) await update();
      inContact = true;
    } catch (problem) {
      if (!problem.mayPass) throw problem;
      inContact = false;
    }
    onContact(inContact);
    await pause(REST_MS);
    const restUntil = Date.now() + ENDED_AND_HIDDEN_REST_MS;
    while (document.hidden && !record.live && Date.now() < restUntil) await pause(REST_MS);
  }
}
