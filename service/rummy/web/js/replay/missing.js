// Why a part of the record is not on the page.

import { nameOf } from "../common/words.js";

export function whyMissing({ view }, { withheld, seat }, part) {
  if (!withheld) return `A damaged log shows no ${part}.`;
  return [`The ${part} as `, nameOf(view.players[seat]), " saw them cannot be shown until the game ends."];
}
