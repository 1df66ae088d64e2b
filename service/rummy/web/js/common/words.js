// The API's names and values, as people read them.

import { el } from "./dom.js";

/** `pure_sequence` as "Pure sequence". */
export const inWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Isolated, so that an id in a right-to-left script cannot reorder the words around it. */
export const nameOf = (player) => el("bdi", {}, player.id);

export const joined = (items, separator) => items.map((item, index) => (index ? [separator, item] : item));

export const timeOf = (at) => el("time", { datetime: at, title: at }, at.slice(11, 23));

export const dateOf = (at) => el("time", { datetime: at }, `${at.slice(0, 10)} ${at.slice(11, 19)} UTC`);

export function outcomeOf({ status, winners, players }) {
  if (status === "aborted") return "The game was aborted.";
  if (status !== "finished") return "The game is still being played.";
  const names = winners.map((seat) => nameOf(players[seat]));
  return [joined(names, " and "), winners.length > 1 ? " share the win." : " won the game."];
}
