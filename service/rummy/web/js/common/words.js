// The API's names and values, as people read them.

import { el } from "./dom.js";

/** `pure_sequence` as "Pure sequence". */
export const inWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Isolated, so that an id in a right-to-left script cannot reorder the words around it. */
export const nameOf = (player) => el("bdi", {}, player.id);

/** "easy bot", or null for a human. */
export const botOf = ({ bot }) => bot && `${bot} bot`;

export const joined = (items, separator) => items.map((item, index) => (index ? [separator, item] : item));

/** "a, b and c". */
export const listed = (items) =>
  items.map((item, index) => [index > 0 && (index < items.length - 1 ? ", " : " and "), item]);

export const timeOf = (at) => el("time", { datetime: at, title: at }, at.slice(11, 23));

/** A number that may be negative, with a true minus sign. */
export const figure = (number) => (number < 0 ? `−${-number}` : String(number));

/** A gain or a loss: "+20", "−20" or "0". */
export const signed = (number) => (number > 0 ? `+${number}` : figure(number));

const REMOVALS = { left: "Left", misses: "Removed for missed turns", ruling: "Removed by a ruling" };

export const stateOf = ({ state, removed_for: reason }) => (state === "removed" && REMOVALS[reason]) || inWords(state);

/** How the round ended for one of the hands of a score sheet's `round`. */
export function endingOf(hand, round, players) {
  if (hand.outcome !== "last_left") return stateOf({ ...players[hand.seat], state: hand.outcome });
  const allDropped = round.players.every((other) => other === hand || other.outcome === "dropped");
  return allDropped ? "The others dropped" : "The others were out";
}

export function outcomeOf({ status, winners, players, result }) {
  if (result?.status === "void") return "The game was declared void.";
  if (status === "aborted") return "The game was aborted.";
  if (status !== "finished") return "The game is still being played.";
  const names = winners.map((seat) => nameOf(players[seat]));
  if (result?.reason === "split") return [listed(names), " agreed to split the pot."];
  return [listed(names), winners.length > 1 ? " share the win." : " won the game."];
}
