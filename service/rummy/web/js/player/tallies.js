// What a player's finished games add up to, in all and in each variant.

import { el } from "../common/dom.js";
import { signed } from "../common/words.js";

const COUNTS = {
  games: "Games finished",
  wins: "Games won",
  aborted: "Aborted or void",
  rounds: "Rounds",
  rounds_won: "Rounds won",
  points: "Points against",
  drops: "Drops",
  wrong_declarations: "Wrong declarations",
  removals: "Left or removed",
};

export function talliesOf(tallies, variants) {
  const played = variants.filter(({ name }) => tallies?.variants[name]);
  if (!played.length) return el("p", { class: "hint" }, "No ended game of this player's has been counted yet.");
  const tables = played.map((variant) => tableOf(variant.title, tallies.variants[variant.name], variant));
  return [
    tallies.bot && el("p", {}, el("span", { class: "badge" }, "Bot"), " A bot has played under this id."),
    el("div", { class: "tallies" }, played.length > 1 && tableOf("All games", tallies), tables),
  ];
}

/** A table for each variant, so that they wrap on a phone. Totals mean something else in each, so all games have no net. */
function tableOf(title, counts, variant = null) {
  const row = (name, value) => el("tr", {}, el("th", { scope: "row" }, name), el("td", {}, value));
  const rows = Object.entries(COUNTS).map(([name, label]) => row(label, counts[name]));
  const better = variant?.totals_are === "penalty_points" ? "lower" : "higher";
  const net = variant && row(["Net change ", el("small", {}, `(${better} is better)`)], signed(counts.net));
  return el("table", {}, el("caption", {}, title), el("tbody", {}, rows, net));
}
