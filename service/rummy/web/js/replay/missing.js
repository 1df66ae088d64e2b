// Why a part of the record is not on the page.

import { el } from "../common/dom.js";

export function whyMissing(record, { withheld, seat }, part) {
  if (!withheld) return `A damaged log shows no ${part}.`;
  return [`The ${part} as `, el("bdi", {}, record.holdersOf(seat)), " saw them cannot be shown until the game ends."];
}
