// Rulings in a few words, and who held each seat before them.

import { secondsBetween } from "./times.js";
import { count, inWords, nameOf, signed } from "./words.js";

/** The players as they were at event `seq`. A view names only each seat's last holder. */
export function playersAt(seq, players, rulings) {
  return players.map((player) => {
    const next = rulings.find((ruling) => ruling.seq > seq && ruling.previous && ruling.seat === player.seat);
    return { ...player, ...next?.previous };
  });
}

const holderOf = (player) => [nameOf(player), player.bot && ` (${player.bot} bot)`];

/** `players` are those at the ruling's own event. */
export function rulingTitle(ruling, players) {
  const { kind, seat, from_seat: from, outage } = ruling;
  const who = players[seat] && nameOf(players[seat]);
  if (outage) return `Outage of ${count(Math.round(secondsBetween(outage.since, outage.until)), "second")}`;
  switch (kind) {
    case "note":
      return ["Note", who && [" about ", who]];
    case "adjust":
      return ["Adjustment: ", who, ` ${signed(ruling.amount)}`, players[from] && [" from ", nameOf(players[from])]];
    case "remove":
      return ["Removal of ", who];
    case "extend":
      return `Turn extended by ${count(ruling.seconds, "second")}`;
    case "substitute":
      return ["Substitution: ", holderOf(ruling.player), " for ", holderOf(ruling.previous)];
    default:
      return { pause: "Paused", resume: "Resumed", abort: "Aborted", void: "Declared void" }[kind] ?? inWords(kind);
  }
}
