// Rulings in a few words.

import { secondsBetween } from "./times.js";
import { botOf, count, inWords, nameOf, signed } from "./words.js";

/** A ruling of the score sheet, whose `holders` are those who held the seats then. */
export function rulingTitle(ruling) {
  const { kind, seat, from_seat: from, outage, holders } = ruling;
  const who = holders[seat] && nameOf(holders[seat]);
  if (outage) return `Outage of ${count(Math.round(secondsBetween(outage.since, outage.until)), "second")}`;
  switch (kind) {
    case "note":
      return ["Note", who && [" about ", who]];
    case "adjust":
      return ["Adjustment: ", who, ` ${signed(ruling.amount)}`, holders[from] && [" from ", nameOf(holders[from])]];
    case "remove":
      return ["Removal of ", who];
    case "extend":
      return `Time extended by ${count(ruling.seconds, "second")}`;
    case "substitute":
      return substitutionOf(ruling.player, ruling.previous);
    default:
      return { pause: "Paused", resume: "Resumed", abort: "Aborted", void: "Declared void" }[kind] ?? inWords(kind);
  }
}

export function substitutionOf(player, previous) {
  if (player.id !== previous.id) {
    return [nameOf(player), player.bot && ` (${botOf(player)})`, " takes over from ", nameOf(previous)];
  }
  return player.bot ? [`A bot (${player.bot}) plays for `, nameOf(player)] : [nameOf(player), " takes the seat back"];
}
